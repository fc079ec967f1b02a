--- Writes an .xlsx file from the XML that matters:
--- `workbook(dir, { { name, rows, state }, ..., strings = xml, formats = { id or code, ... }, properties = xml })`.
--- The format at position n is style n.
local TYPES = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"

local function link(id, kind, target)
  return ('<Relationship Id="%s" Type="%s/%s" Target="%s"/>'):format(id, TYPES, kind, target)
end

local function styles(formats)
  local custom, used = "", '<xf numFmtId="0"/>'
  for i, format in ipairs(formats) do
    if type(format) == "string" then
      custom = custom .. ("<numFmt numFmtId='%d' formatCode='%s'/>"):format(200 + i, format)
    end
    used = used .. ('<xf numFmtId="%d"/>'):format(type(format) == "string" and 200 + i or format)
  end
  local named = '<cellStyleXfs><xf numFmtId="14"/></cellStyleXfs>'
  return ("<styleSheet><numFmts>%s</numFmts>%s<cellXfs>%s</cellXfs></styleSheet>"):format(custom, named, used)
end

return function(dir, book)
  local sheets, links = "", link("s", "styles", "styles.xml") .. link("t", "sharedStrings", "/xl/sharedStrings.xml")
  for i, sheet in ipairs(book) do
    sheets = sheets .. ('<sheet name="%s" state="%s" r:id="%d"/>'):format(sheet[1], sheet.state or "visible", i)
    links = links .. link(i, "worksheet", ("worksheets/%d.xml"):format(i))
    local xml = ("%s<x:worksheet><x:sheetData>%s</x:sheetData></x:worksheet>"):format(sheet.prolog or "", sheet[2])
    dir:write(("parts/xl/worksheets/%d.xml"):format(i), xml)
  end
  for name, xml in pairs {
    ["_rels/.rels"] = "<Relationships>" .. link(1, "officeDocument", "xl/workbook.xml") .. "</Relationships>",
    ["xl/_rels/workbook.xml.rels"] = "<Relationships>" .. links .. "</Relationships>",
    ["xl/workbook.xml"] = ("<workbook>%s<sheets>%s</sheets></workbook>"):format(book.properties or "", sheets),
    ["xl/styles.xml"] = styles(book.formats or {}),
    ["xl/sharedStrings.xml"] = "<sst>" .. (book.strings or "") .. "</sst>",
  } do
    dir:write("parts/" .. name, xml)
  end
  dir:ok "cd parts && zip -qr ../a.xlsx ."
  return dir:path "a.xlsx"
end
