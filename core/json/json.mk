MODULES += json
json_SOURCES = $(wildcard core/json/*.c) core/bind/json.c
json_LIBS = -lyajl -lxxhash
