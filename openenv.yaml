spec_version: 1
name: code-review-env
version: 0.1.0
description: Review diffs, fix programs and refactor code, with rewards that can't be gamed.
type: space
runtime: fastapi
app: server.app:app
port: 7860

tasks:
  - id: easy
    description: Five easy diffs, or any easy fix or refactor episode
    grader: code_review_env.graders:easy_grader
  - id: medium
    description: Five medium diffs, or any medium fix or refactor episode
    grader: code_review_env.graders:medium_grader
  - id: hard
    description: Five hard diffs, or any hard fix or refactor episode
    grader: code_review_env.graders:hard_grader

# No `execution` block: with one, `openenv validate` fails wherever no Docker engine runs.
# tests/test_routes.py puts a live server through the same runtime checks.
validation:
  reward:
    range: [0.0, 1.0]
    oracle_tolerance: 0.1 # a perfect review earns 0.90
    floor_margin: 0.1
  resources:
    cpu: 2.0
    memory_mb: 2048
    disk_mb: 1024
    episode_timeout_s: 300.0
  capabilities:
    verifier:
      kind: reward_channel
    task_api: true
  types:
    tags: [code, code-review, security]
