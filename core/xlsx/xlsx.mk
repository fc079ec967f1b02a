MODULES += xlsx
xlsx_SOURCES = $(wildcard core/xlsx/*.c) core/bind/xlsx.c
xlsx_LIBS = -lzip -lexpat -lm
