"""Packs and episodes in the shapes that RL trainers take."""
