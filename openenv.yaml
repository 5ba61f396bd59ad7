spec_version: 1
name: code-review-env
version: 1.0.0
description: Review pull requests and diffs, repair repositories and programs, and refactor code, with rewards that can't be gamed.
type: space
runtime: fastapi
app: server.app:app
port: 7860

tasks:
  - id: easy
    description: Five easy diffs, or any easy pr, repair, fix or refactor episode
    grader: code_review_env.graders:easy_grader
  - id: medium
    description: Five medium diffs, or any medium pr, repair, fix or refactor episode
    grader: code_review_env.graders:medium_grader
  - id: hard
    description: Five hard diffs, or any hard pr, repair, fix or refactor episode
    grader: code_review_env.graders:hard_grader

validation:
  # With the next line, `openenv validate` builds and plays the image, and fails if Docker is absent.
  # execution: {kind: openenv_ws, probe_path: validation/runtime.json, dockerfile: Dockerfile}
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
    oracle:
      form: script
      location: validation/oracle.py
    task_api: true
    declared_task_count:
      classic/review/test: 21
      classic/fix/test: 8
      classic/refactor/test: 1
      synth/review/train: 4281
      synth/review/validation: 1096
      synth/review/test: 1082
      synth/fix/train: 3096
      synth/fix/validation: 792
      synth/fix/test: 792
      synth/refactor/train: 326
      synth/refactor/validation: 85
      synth/refactor/test: 72
      projects/pr/train: 372
      projects/pr/validation: 95
      projects/pr/test: 90
      projects/repair/train: 13
      projects/repair/validation: 4
      projects/repair/test: 3
  types:
    tags: [code, code-review, security]
