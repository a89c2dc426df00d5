EXTRA_DIST += tests/tune/test_tune.py
