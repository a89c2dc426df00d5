EXTRA_DIST += tests/info/test_info_tool.py
