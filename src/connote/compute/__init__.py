"""Threads, processes, vector instructions, the GPU, memory and progress."""
