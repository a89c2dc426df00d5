include launcher/info/Makefile.inc
