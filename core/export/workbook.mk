MODULES += workbook
workbook_SOURCES = core/export/workbook.c core/export/whole.c core/bind/workbook.c
workbook_LIBS = -lxlsxwriter -lzip
