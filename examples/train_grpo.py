"""Train a model with GRPO. As it is, it runs on a CPU: python examples/train_grpo.py"""

import argparse
import json
import time
from collections import Counter
from statistics import fmean

import torch
from datasets import Dataset
from transformers import AutoTokenizer
from trl import GRPOConfig, GRPOTrainer

from code_review_env import TrainingPack

# A tiny model rarely writes a readable verdict, so its rewards would all be 0 and teach nothing.
# Given the start of its answer, it only has to choose.
OPENINGS = {
    "review": 'Of "flag_bug" and "approve", I choose "',
    "pr": 'Of "request_changes" and "approve", I choose "',
}
# One word has no severity, comment or finding, so the prompt ends before the rules for those.
FURTHER_RULES = {"review": "\nThe severity of a bug", "pr": "\n- If it is sound"}
VERDICT_TOKENS = 3
# A CPU spends nearly all of its time reading the prompts.
LONGEST_PROMPT_CHARS = 2000
LAYERS_TRAINED_ON_A_CPU = 4

parser = argparse.ArgumentParser(description=__doc__)
add = parser.add_argument
add("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
add("--pack", help="default: synth, or projects for pr")
add("--env", choices=("review", "fix", "refactor", "pr"), default="review")
add("--difficulty", choices=("easy", "medium", "hard", "all"), default="all")
add("--max-tokens", type=int, help="for a whole answer; without it, a review is one word")
add("--steps", type=int, default=3)
add("--group", type=int, default=8, help="rollouts for each task")
add("--tasks-per-step", type=int, default=1)
add("--learning-rate", type=float, default=5e-6)
add("--held-out", type=int, default=10, help="validation tasks, played before and after")
add("--vllm", action="store_true", help="generate with vLLM")
add("--seed", type=int, default=0)
add("--out", default="grpo-model")
args = parser.parse_args()

one_word = args.env in OPENINGS and not args.max_tokens
max_tokens = VERDICT_TOKENS if one_word else args.max_tokens or 512
pack = TrainingPack(args.pack or ("projects" if args.env == "pr" else "synth"))
tokenizer = AutoTokenizer.from_pretrained(args.model)
grading_seconds = []


def as_text(messages):
    return tokenizer.apply_chat_template(messages, add_generation_prompt=True, tokenize=False)


def load_rows(split):
    rows = pack.rows(args.env, split=split, difficulty=args.difficulty)
    if not one_word:
        return rows
    for row in rows:
        task = row["prompt"][0]["content"].rsplit(FURTHER_RULES[args.env], 1)[0]
        row["prompt"] = as_text([{"role": "user", "content": task}]) + OPENINGS[args.env]
    return [row for row in rows if len(row["prompt"]) <= LONGEST_PROMPT_CHARS]


def as_answer(completion):
    """A pull request's verdict counts only in a JSON object."""
    if one_word and args.env == "pr":
        return json.dumps({"verdict": completion.partition('"')[0]})
    return completion


def reward(completions, **columns):
    started = time.perf_counter()
    rewards = pack.reward(completions=[*map(as_answer, completions)], **columns)
    grading_seconds.append(time.perf_counter() - started)
    if one_word:
        print("answers and rewards:", dict(Counter(zip(completions, rewards))))
    return rewards


def held_out_reward(model):
    rows = load_rows("validation")[: args.held_out]
    model.eval()
    answers = []
    for row in rows:
        prompt = row["prompt"] if one_word else as_text(row["prompt"])
        inputs = tokenizer(prompt, add_special_tokens=False, return_tensors="pt").to(model.device)
        output = model.generate(**inputs, max_new_tokens=max_tokens, do_sample=False)
        answer = output[0, inputs.input_ids.shape[1] :]
        answers.append(tokenizer.decode(answer, skip_special_tokens=True))
    columns = {name: [row[name] for row in rows] for name in ("task_id", "difficulty")}
    if one_word:
        print("held-out answers:", dict(Counter(answers)))
    return fmean(pack.reward(completions=[*map(as_answer, answers)], **columns))


on_gpu = torch.cuda.is_available()
config = GRPOConfig(
    output_dir=args.out,
    max_steps=args.steps,
    num_generations=args.group,
    per_device_train_batch_size=args.group,
    gradient_accumulation_steps=args.tasks_per_step,
    max_completion_length=max_tokens,
    learning_rate=args.learning_rate,
    temperature=0.7,
    model_init_kwargs={"dtype": "float32"},
    use_cpu=not on_gpu,
    bf16=on_gpu,
    gradient_checkpointing=on_gpu,
    use_vllm=args.vllm,
    logging_steps=1,
    save_strategy="no",
    report_to="none",
    seed=args.seed,
)
dataset = Dataset.from_list(load_rows("train"))
trainer = GRPOTrainer(model=args.model, args=config, reward_funcs=reward, train_dataset=dataset)
if not on_gpu:  # which spares most of the backward pass and its memory
    trainer.model.requires_grad_(False)
    trainer.model.model.layers[-LAYERS_TRAINED_ON_A_CPU:].requires_grad_(True)

before = held_out_reward(trainer.model)
seconds = trainer.train().metrics["train_runtime"]
trainer.save_model()
print(f"Held-out reward: {before:.3f} before, {held_out_reward(trainer.model):.3f} after")
print(f"Grading took {sum(grading_seconds) / seconds:.3%} of {seconds:.0f} s of training")
