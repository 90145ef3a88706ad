# cmake -DOUTPUT=report_page.c -P embed.cmake
# Inlines the page's style and script, and writes what stands before and after its data as two C strings.
file(READ ${CMAKE_CURRENT_LIST_DIR}/report.html page)
file(READ ${CMAKE_CURRENT_LIST_DIR}/report.css style)
file(READ ${CMAKE_CURRENT_LIST_DIR}/report.js script)
string(REPLACE [[<link rel="stylesheet" href="report.css">]] "<style>\n${style}</style>" page "${page}")
string(REPLACE [[<script src="report.js">]] "<script>\n${script}" page "${page}")

string(HEX "${page}" page)
string(REGEX REPLACE "(..)" "\\\\x\\1" page "${page}")
string(HEX "@DATA@" marker)
string(REGEX REPLACE "(..)" "\\\\x\\1" marker "${marker}")
string(REPLACE "${marker}" "\";\nconst char report_page_end[] = \"" page "${page}")
file(WRITE ${OUTPUT} "const char report_page_start[] = \"${page}\";\n")
