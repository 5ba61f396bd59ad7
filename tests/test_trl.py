"""The adapters under the real GRPOTrainer. Needs the `train` extra: see .ci/trainers."""

import json
import runpy
import shlex
import sys
from functools import partial
from itertools import groupby
from pathlib import Path

import pytest
from manual import blocks_for
from servers import scripted_model
from support import ROOT, classic, right_review

from code_review_env.sandbox import SandboxError
from code_review_env.sandbox.one_file import runner
from code_review_env.tasks import open_pack

trl = pytest.importorskip("trl", reason="needs the train extra")

from datasets import Dataset  # noqa: E402
from tokenizers import ByteLevelBPETokenizer  # noqa: E402
from transformers import LlamaConfig, LlamaForCausalLM, PreTrainedTokenizerFast  # noqa: E402

from code_review_env import TrainingPack  # noqa: E402

pytestmark = pytest.mark.slow

PACK, PROJECTS = TrainingPack("classic"), TrainingPack("projects")
FIX = classic("easy_002")
PR = next(
    task
    for entry in open_pack("projects").select("pr", "easy", split="train")
    if len((task := entry.task()).defects) == 1
)
PROVED = right_review(PR)["arguments"]
LOCATED = {**PROVED, "findings": [{**PROVED["findings"][0], "reproducer": ""}]}
COMMANDS, ONE_TURN, WITH_TOOLS, CURRICULUM, FINE_TUNING = blocks_for(__file__)


def call(tool, **arguments):
    return f"<tool_call>\n{json.dumps({'name': tool, 'arguments': arguments})}\n</tool_call>"


def written(review):
    return f"<think>\nHm.\n</think>\n\nMy review:\n```json\n{json.dumps(review)}\n```"


@pytest.fixture(scope="module")
def tokenizer():
    """Of few tokens, since a step's time goes into a logit for each at every place."""
    pieces, marks = ByteLevelBPETokenizer(), ["<|im_start|>", "<|im_end|>"]
    texts = PROJECTS.rows(limit=5, conversational=False)
    pieces.train_from_iterator((row["prompt"] for row in texts), 1000, special_tokens=marks)
    return PreTrainedTokenizerFast(
        tokenizer_object=pieces._tokenizer,
        pad_token=marks[1],
        eos_token=marks[1],
        chat_template=(Path(trl.__file__).parent / "chat_templates/qwen3.jinja").read_text(),
    )


def save_model(folder, tokenizer, layers):
    """With random weights."""
    size = {"hidden_size": 8, "intermediate_size": 8, "num_attention_heads": 1}
    config = LlamaConfig(
        vocab_size=len(tokenizer), num_hidden_layers=layers, max_position_embeddings=1 << 15, **size
    )
    LlamaForCausalLM(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)


@pytest.fixture
def scripted(tokenizer, tmp_path, monkeypatch):
    """Makes TRL's trainer take one step on one task, with a tiny model whose words are scripted.

    Each turn has words for each rollout that is still going.
    """
    monkeypatch.chdir(tmp_path)
    tiny_model = save_model(tmp_path / "model", tokenizer, layers=0)  # attention would be slow
    real_trainer, real_config = trl.GRPOTrainer, trl.GRPOConfig

    def script(task_id, turns):
        group, turns = len(turns[0]), iter(turns)

        class ScriptedTrainer(real_trainer):
            def __init__(self, model, train_dataset, **options):
                rows = [row for row in train_dataset if row["task_id"] == task_id]
                super().__init__(tiny_model, train_dataset=Dataset.from_list(rows), **options)
                self.seen, self.paid = [], []

            def _generate_single_turn(self, prompt_ids, *arguments, **options):
                self.seen.append(tokenizer.batch_decode(prompt_ids))
                said = [tokenizer.encode(text + tokenizer.eos_token) for text in next(turns)]
                return said, None, None

            def _calculate_rewards(self, *arguments, **options):
                by_source = super()._calculate_rewards(*arguments, **options)
                self.paid += by_source.sum(dim=1).tolist()
                return by_source

        def config(**options):
            sizes = {"max_steps": 1, "num_generations": group, "per_device_train_batch_size": group}
            quiet = {"logging_steps": 1, "save_strategy": "no", "report_to": "none"}
            return real_config(use_cpu=True, bf16=False, **sizes, **quiet, **options)

        monkeypatch.setattr(trl, "GRPOTrainer", ScriptedTrainer)
        monkeypatch.setattr(trl, "GRPOConfig", config)

    return script


@pytest.fixture
def one_step(scripted):
    def one_step(task_id, turns, pack=PACK, most_tokens=1024, **rewards):
        scripted(task_id, turns)
        rows = pack.rows(split=None, multi_turn=True)
        config = trl.GRPOConfig(max_completion_length=most_tokens)
        trainer = trl.GRPOTrainer(None, rows, args=config, **rewards)
        trainer.train()
        return trainer

    return one_step


def from_the_manual(snippet, **names):
    exec(snippet, names)
    return names["trainer"]


def learned(trainer):
    return trainer.state.log_history[0]["grad_norm"] > 0


def test_a_pull_request_in_one_turn(scripted):
    reviews = [PROVED, LOCATED, {"verdict": "approve"}]
    scripted(PR.id, [[*map(written, reviews), "It is hard to say."]])
    trainer = from_the_manual(ONE_TURN)
    assert trainer.paid == [1, 0.75, 0, 0] and learned(trainer)


def test_a_tiny_model_takes_a_step_on_an_export(tokenizer, tmp_path, monkeypatch, cli):
    monkeypatch.chdir(tmp_path)
    calls = [("list_files", {}), ("search", {"pattern": "def"}), ("submit", {"verdict": "approve"})]
    with scripted_model(lambda said: calls if said.startswith("Review") else "Done.") as model:
        agent = "--model", "m", "--base-url", model.url, "--difficulty", "easy", "--limit", 4
        assert cli("eval", "projects", "--env", "pr", *agent, "--out", "run.jsonl")[0] == 0
    assert cli("export", "run.jsonl", "--out", "sft.jsonl")[0] == 0
    one_step = {"max_steps": 1, "logging_steps": 1, "per_device_train_batch_size": 1}
    quiet = {"use_cpu": True, "bf16": False, "save_strategy": "no", "report_to": "none"}
    monkeypatch.setattr(trl, "SFTConfig", partial(trl.SFTConfig, **one_step, **quiet))
    tiny_model = save_model(tmp_path / "model", tokenizer, layers=0)
    trainer = from_the_manual(FINE_TUNING.replace("Qwen/Qwen3-1.7B", tiny_model))
    text = tokenizer.decode(trainer.train_dataset[0]["input_ids"])
    assert learned(trainer) and '{"name": "search", "arguments": {"pattern": "def"}}' in text
    assert '"name": "run_python"' in text


def test_a_pull_request_with_tools(scripted):
    read = call("read_file", path=PR.defects[0].path, end=1)
    run = call("run_python", code=PR.defects[0].witness)
    proved, approval = call("submit", **PROVED), call("submit", verdict="approve")
    turns = [
        [read, run, approval, read, call("submit", verdict="perhaps")],
        [proved, call("submit", **LOCATED), written(PROVED), written(PROVED), "I give up."],
        [written(PROVED), "Done."],
    ]
    scripted(PR.id, turns)
    given = {"GRPOTrainer": trl.GRPOTrainer, "GRPOConfig": trl.GRPOConfig, "Dataset": Dataset}
    trainer = from_the_manual(WITH_TOOLS, pack=PROJECTS, **given)
    assert trainer.paid == [1, 0.75, 0, 1, 0] and learned(trainer)

    prompts, replies, _ = trainer.seen
    declared = prompts[0].partition("<tools>\n")[2].partition("\n</tools>")[0].splitlines()
    tools = {tool["name"]: tool for tool in (json.loads(line)["function"] for line in declared)}
    assert len(tools) == 6
    about = tools["submit"]["parameters"]["properties"]["findings"]["description"]
    finding = json.loads(about[about.index("{") :])
    assert finding["required"] == ["path", "line"]
    assert "fails because of the defect" in finding["properties"]["reproducer"]["description"]
    assert "<tool_response>\n1: " in replies[0] and "Error: verdict" in replies[4]


def test_a_rollout_that_runs_out_of_steps_or_tokens_earns_nothing(one_step):
    glance, proved = call("read_file", path=PR.defects[0].path, end=1), call("submit", **PROVED)
    everything = call("search", pattern=".")
    turns = [
        [glance * 29, glance * 30, everything * 3],
        [proved, proved],
        ["Done.", written(PROVED)],
    ]
    rewards = {"environment_factory": PROJECTS.environment_factory("pr")}
    trainer = one_step(PR.id, turns, PROJECTS, 4096, reward_funcs=PROJECTS.reward, **rewards)
    assert trainer.paid == [1, 0, 0] and len(trainer.seen[1]) == 2


def test_the_manuals_curriculum_goes_from_easy_to_hard():
    exec(CURRICULUM, names := {"pack": PROJECTS, "GRPOConfig": partial(trl.GRPOConfig, bf16=False)})
    levels = [level for level, _ in groupby(row["difficulty"] for row in names["rows"])]
    assert levels == ["easy", "medium", "hard"] and not names["config"].shuffle_dataset


@pytest.mark.parametrize("command", COMMANDS.splitlines())
def test_the_example_trains_and_saves_a_model(command, tokenizer, tmp_path, monkeypatch, capsys):
    tiny_model = save_model(tmp_path / "untrained", tokenizer, layers=1)
    _, *arguments = shlex.split(command)
    small = ["--model", tiny_model, "--steps", "1", "--group", "2", "--held-out", "1"]
    monkeypatch.setattr(sys, "argv", [*arguments, *small, "--out", str(tmp_path)])
    example = runpy.run_path(str(ROOT / arguments[0]))
    assert "Held-out reward" in capsys.readouterr().out
    assert (tmp_path / "model.safetensors").exists()

    # Either word that the model is offered must be paid on some task.
    rows = example["load_rows"]("validation")[:12]
    columns = {name: [row[name] for row in rows] for name in ("task_id", "difficulty")}
    for word in example["OPENINGS"][example["args"].env].split('"')[1:4:2]:
        assert max(example["reward"]([f'{word}".'] * len(rows), **columns)) >= 0.5


def test_the_reward_function(one_step):
    turns = [[FIX.solution, FIX.broken_code]]
    trainer = one_step(FIX.id, turns, reward_funcs=PACK.reward)
    assert trainer.paid == [1, 0] and learned(trainer)


def test_a_fix_over_several_turns(one_step):
    broken, solved = (call("submit_code", code=code) for code in (FIX.broken_code, FIX.solution))
    turns = [[broken, broken], [solved, "I give up."], ["Done."]]
    factory = PACK.environment_factory("fix")
    trainer = one_step(FIX.id, turns, environment_factory=factory)
    seen = trainer.seen
    assert seen[0][0] == seen[0][1] and '"name": "submit_code"' in seen[0][0]
    assert "Tries left: 4" in seen[1][0]
    assert trainer.paid == [1, 0] and learned(trainer)


def test_a_second_verdict_earns_nothing(one_step):
    wrong = call("submit_review", action_type="approve")
    right = call("submit_review", action_type="flag_bug", severity="critical")
    turns = [[wrong, right], [right, "Done."], [call("reset", task_id="e5")], ["Oh."]]
    factory = PACK.environment_factory("review")
    trainer = one_step("e1", turns, environment_factory=factory)
    assert trainer.paid == [0, 1] and "Tool reset not found" in trainer.seen[-1][0]


def test_a_fault_in_a_tool_stops_the_training(one_step, monkeypatch):
    def give_up(*arguments):
        raise SandboxError("no more processes")

    monkeypatch.setattr(runner.Sandbox, "run", give_up)
    turns = [[call("submit_code", code=FIX.solution)] * 2, ["Oh."] * 2]
    with pytest.raises(SandboxError):
        one_step(FIX.id, turns, environment_factory=PACK.environment_factory("fix"))
