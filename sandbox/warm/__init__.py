"""The warm runner: forks each run from a process that has done the imports."""
