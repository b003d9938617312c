"""Reads spreadsheets: xlsx, xls, ods and Excel 2003 XML."""
