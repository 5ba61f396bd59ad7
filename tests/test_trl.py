"""The adapters under the real GRPOTrainer. Needs the `train` extra and SmolLM2's tokenizer."""

import json
from pathlib import Path

import pytest
from support import classic

from code_review_env.sandbox import SandboxError, runner

trl = pytest.importorskip("trl", reason="needs the train extra")

from datasets import Dataset  # noqa: E402
from transformers import AutoTokenizer, LlamaConfig, LlamaForCausalLM  # noqa: E402

from code_review_env import TrainingPack  # noqa: E402

PACK = TrainingPack("classic")
FIX = classic("easy_002")


def call(tool, **arguments):
    return f"<tool_call>\n{json.dumps({'name': tool, 'arguments': arguments})}\n</tool_call>"


def one_step(task_id, turns, folder, **rewards):
    """A GRPO step of a tiny model whose words are scripted: each turn has one for each rollout."""
    tokenizer = AutoTokenizer.from_pretrained("HuggingFaceTB/SmolLM2-135M-Instruct")
    # SmolLM2's own template has no tools.
    tokenizer.chat_template = (Path(trl.__file__).parent / "chat_templates/qwen3.jinja").read_text()
    size = {"hidden_size": 8, "intermediate_size": 8, "num_attention_heads": 1}
    model = LlamaForCausalLM(LlamaConfig(vocab_size=len(tokenizer), num_hidden_layers=1, **size))
    script, seen = iter(turns), []

    class ScriptedTrainer(trl.GRPOTrainer):
        def _generate_single_turn(self, prompt_ids, *arguments, **options):
            seen.append(tokenizer.batch_decode(prompt_ids))
            return (
                [tokenizer.encode(text + tokenizer.eos_token) for text in next(script)],
                None,
                None,
            )

    config = trl.GRPOConfig(
        output_dir=folder,
        max_steps=1,
        num_generations=2,
        per_device_train_batch_size=2,
        max_completion_length=1024,
        use_cpu=True,
        bf16=False,
        logging_steps=1,
        save_strategy="no",
        report_to="none",
    )
    rows = [row for row in PACK.rows(split="test", multi_turn=True) if row["task_id"] == task_id]
    dataset = Dataset.from_list(rows)
    trainer = ScriptedTrainer(
        model, args=config, train_dataset=dataset, processing_class=tokenizer, **rewards
    )
    trainer.train()
    return trainer.state.log_history[0], seen


def test_the_reward_function(tmp_path):
    turns = [[FIX.solution, FIX.broken_code]]
    log, _ = one_step(FIX.id, turns, tmp_path, reward_funcs=PACK.reward)
    assert log["reward"] == 0.5 and log["grad_norm"] > 0


def test_a_fix_over_several_turns(tmp_path):
    broken, solved = (call("submit_code", code=code) for code in (FIX.broken_code, FIX.solution))
    turns = [[broken, broken], [solved, "I give up."], ["Done."]]
    factory = PACK.environment_factory("fix")
    log, seen = one_step(FIX.id, turns, tmp_path, environment_factory=factory)
    assert seen[0][0] == seen[0][1] and '"name": "submit_code"' in seen[0][0]
    assert "Tries left: 4" in seen[1][0]
    assert log["reward"] == 0.5 and log["grad_norm"] > 0


def test_a_second_verdict_earns_nothing(tmp_path):
    wrong = call("submit_review", action_type="approve")
    right = call("submit_review", action_type="flag_bug", severity="critical")
    turns = [[wrong, right], [right, "Done."], [call("reset", task_id="e5")], ["Oh."]]
    factory = PACK.environment_factory("review")
    log, seen = one_step("e1", turns, tmp_path, environment_factory=factory)
    assert log["reward"] == 0.5 and "Tool reset not found" in seen[-1][0]


def test_a_fault_in_a_tool_stops_the_training(tmp_path, monkeypatch):
    def give_up(*arguments):
        raise SandboxError("no more processes")

    monkeypatch.setattr(runner.Sandbox, "run", give_up)
    turns = [[call("submit_code", code=FIX.solution)] * 2, ["Oh."] * 2]
    with pytest.raises(SandboxError):
        one_step(FIX.id, turns, tmp_path, environment_factory=PACK.environment_factory("fix"))
