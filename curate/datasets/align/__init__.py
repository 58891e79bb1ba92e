"""Aligning the segments of a pair into three groups: head, added consonant, added vowel."""
