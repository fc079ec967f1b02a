MODULES += workbook
workbook_SOURCES = core/export/workbook.c core/bind/workbook.c
workbook_LIBS = -lxlsxwriter
