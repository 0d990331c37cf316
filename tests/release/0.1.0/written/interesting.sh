#!/bin/sh
grep -q thread_limit kernel.c
