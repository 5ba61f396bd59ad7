"""Train a model with GRPO. As it is, it runs on a CPU: python examples/train_grpo.py"""

import argparse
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
OPENING = 'Of "approve" and "flag_bug", I choose "'
VERDICT_TOKENS = 3

parser = argparse.ArgumentParser(description=__doc__)
add = parser.add_argument
add("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
add("--pack", default="synth")
add("--env", choices=("review", "fix", "refactor"), default="review")
add("--difficulty", choices=("easy", "medium", "hard", "all"), default="all")
add("--max-tokens", type=int, help="for a whole answer; without it, a review is one word")
add("--steps", type=int, default=6)
add("--group", type=int, default=4, help="rollouts for each task")
add("--tasks-per-step", type=int, default=1)
add("--learning-rate", type=float, default=2e-6)
add("--held-out", type=int, default=24, help="validation tasks, played before and after")
add("--vllm", action="store_true", help="generate with vLLM")
add("--seed", type=int, default=0)
add("--out", default="grpo-model")
args = parser.parse_args()

one_word = args.env == "review" and not args.max_tokens
max_tokens = VERDICT_TOKENS if one_word else args.max_tokens or 512
pack = TrainingPack(args.pack)
tokenizer = AutoTokenizer.from_pretrained(args.model)
grading_seconds = []


def as_text(prompt):
    text = tokenizer.apply_chat_template(prompt, add_generation_prompt=True, tokenize=False)
    return text + OPENING if one_word else text


def reward(completions, **columns):
    started = time.perf_counter()
    rewards = pack.reward(completions=completions, **columns)
    grading_seconds.append(time.perf_counter() - started)
    if one_word:
        print("answers and rewards:", dict(Counter(zip(completions, rewards))))
    return rewards


def held_out_reward(model):
    rows = pack.rows(args.env, split="validation", difficulty=args.difficulty, limit=args.held_out)
    model.eval()
    answers = []
    for row in rows:
        inputs = tokenizer(as_text(row["prompt"]), add_special_tokens=False, return_tensors="pt")
        output = model.generate(
            **inputs.to(model.device), max_new_tokens=max_tokens, do_sample=False
        )
        answers.append(
            tokenizer.decode(output[0, inputs.input_ids.shape[1] :], skip_special_tokens=True)
        )
    columns = {name: [row[name] for row in rows] for name in ("task_id", "difficulty")}
    return fmean(pack.reward(completions=answers, **columns))


rows = pack.rows(args.env, difficulty=args.difficulty)
if one_word:
    rows = [{**row, "prompt": as_text(row["prompt"])} for row in rows]

on_gpu = torch.cuda.is_available()
config = GRPOConfig(
    output_dir=args.out,
    max_steps=args.steps,
    num_generations=args.group,
    per_device_train_batch_size=args.group,
    gradient_accumulation_steps=args.tasks_per_step,
    max_completion_length=max_tokens,
    learning_rate=args.learning_rate,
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
trainer = GRPOTrainer(
    model=args.model, args=config, reward_funcs=reward, train_dataset=Dataset.from_list(rows)
)

before = held_out_reward(trainer.model)
seconds = trainer.train().metrics["train_runtime"]
trainer.save_model()
print(f"Held-out reward: {before:.3f} before, {held_out_reward(trainer.model):.3f} after")
print(f"Grading took {sum(grading_seconds) / seconds:.3%} of {seconds:.0f} s of training")
