local exported = require "spec.support.exported"
local hubs = require "spec.support.hubs"
local lm = require "lm"
local scratch = require "spec.support.scratch"
local shop = require "spec.support.shop"

local function part(dir, name)
  return dir:ok("unzip -p out.xlsx xl/" .. name)
end

--- Each cell's kind by its address: "n", "b" or "inlineStr".
local function kinds(dir)
  local found = {}
  for address, rest in part(dir, "worksheets/sheet1.xml"):gmatch '<c r="(%w+)"([^>]*)>' do
    found[address] = rest:match 't="(%a+)"' or "n"
  end
  return found
end

local function read_back(hub, dir)
  hub:build(lm.connector { name = "back", from = lm.xlsx(dir:path "out.xlsx") })
  return hubs.csv(hub, "back")
end

describe("exporting a workbook", function()
  it("types the cells that a spreadsheet holds exactly, and keeps the others as text", function()
    local dir <close> = scratch()
    local hub <close> = exported.typed()
    hub:export("T", { to = dir:path "out.xlsx" })
    local found = kinds(dir)
    local function row(number)
      return (
        ("ABCDEFG"):gsub(".", function(letter)
          return (found[letter .. number] or "-"):sub(1, 1)
        end)
      )
    end
    assert.same({ "iiiiiib", "iinnnnb", "i------" }, { row(2), row(3), row(4) })
    assert.equal(hubs.csv(hub, "T"), read_back(hub, dir))
    assert.matches('<sheet name="T"', part(dir, "workbook.xml"))
  end)

  it("gives back numbers, dates and times at the edges of what is typed", function()
    local rows = {}
    for i, x in ipairs { "999999999999999", "-0.000000123456789012345", "9.2", "100000000000000000000" } do
      local day = lm.date(({ "1900-03-01", "9999-12-31" })[i % 2 + 1])
      rows[i] = { lm.decimal(x), day, lm.time(tostring(day) .. "T23:59:59.999Z") }
    end
    local dir <close> = scratch()
    local hub <close> = exported.hub({ "x", "day", "at" }, rows)
    hub:export("T", { to = dir:path "out.xlsx" })
    for address, kind in pairs(kinds(dir)) do
      assert.equal(address:find "^%u1$" and "inlineStr" or "n", kind, address)
    end
    assert.equal(hubs.csv(hub, "T"), read_back(hub, dir))
  end)

  it("keeps any text as it is, and none as a formula", function()
    local rows = {}
    for i, text in ipairs { "=A", "{=1}", "<r><f>1</f></r>", "_x000D_", "_x005F_x0041_", "a\0\1\r\n\u{FFFF}", " &" } do
      rows[i] = { text }
    end
    local dir <close> = scratch()
    local hub <close> = exported.hub({ "=name" }, rows)
    hub:export("T", { to = dir:path "out.xlsx" })
    assert.is_nil(part(dir, "worksheets/sheet1.xml"):find "<f>")
    hub:build(lm.connector { name = "back", from = lm.xlsx { path = dir:path "out.xlsx" } })
    assert.equal(hubs.csv(hub, "T"), hubs.csv(hub, "back"))
  end)

  it("marks disputed cells, with or without _conflicts among the columns", function()
    local dir <close> = shop()
    for _, columns in ipairs { "", "--columns id,amount" } do
      dir:ok("lm export Order --to out.xlsx --force " .. columns)
      local fills, marked = {}, {}
      for fill in part(dir, "styles.xml"):match("<cellXfs.*</cellXfs>"):gmatch 'fillId="(%d+)"' do
        fills[#fills + 1] = fill
      end
      for address, style in part(dir, "worksheets/sheet1.xml"):gmatch '<c r="(%w+)" s="(%d+)"' do
        marked[#marked + 1] = fills[style + 1] ~= "0" and address or nil
      end
      assert.same({ "B3" }, marked)
      assert.equal(columns == "", kinds(dir).C1 ~= nil)
    end
  end)

  it("refuses a cell that is too long, and leaves the earlier workbook", function()
    local dir <close> = scratch { ["out.xlsx"] = "old" }
    local hub <close> = exported.hub({ "note" }, { { ("é"):rep(32767) }, { ("😀"):rep(16384) } })
    assert.equal(
      "Error 400: row 2: note is longer than the 32,767 characters that a cell of a workbook holds; "
        .. "leave the column out, or export CSV",
      hubs.refusal(hub.export, hub, "T", { to = dir:path "out.xlsx", force = true })
    )
    assert.equal("out.xlsx\nold", dir:ok "ls -A; cat out.xlsx")
  end)

  it("notices that its temporary files were cut short", function()
    local dir <close> = shop { built = false }
    dir:ok "seq 5000 | sed 's/$/,1/' >> erp.csv && lm build shop.lua && lm export erp --to out.xlsx"
    local earlier, size = dir:read "out.xlsx", #part(dir, "worksheets/sheet1.xml")
    for _, limit in ipairs { size // 2, size - 100 } do
      assert.same(
        { "", "Error 500: cannot make a workbook in .; TMPDIR names another folder\n", 1 },
        { dir:run(("trap '' XFSZ; TMPDIR=. prlimit --fsize=%d lm export erp --to out.xlsx --force"):format(limit)) }
      )
    end
    assert.is_true(earlier == dir:read "out.xlsx")
  end)

  it("refuses more rows than a sheet holds, unless a filter leaves fewer", function()
    local dir <close> =
      scratch { ["m.lua"] = 'local lm = require "lm" return lm.connector { name = "n", from = lm.csv "n.csv" }' }
    dir:ok "(echo n; seq 1048576) > n.csv; lm build m.lua"
    assert.same({
      "",
      "Error 400: cannot write 1,048,576 rows to out.xlsx: a sheet holds 1,048,575 rows under its header; "
        .. "choose fewer, or export CSV\n",
      1,
    }, { dir:run "lm export n --to out.xlsx" })
    assert.equal("Wrote 1 row to out.xlsx.\n", dir:ok "lm export n --to out.xlsx --filter n=7")
  end)
end)

describe("-o xlsx", function()
  it("goes into a file, and is refused at a terminal", function()
    local dir <close> = shop()
    dir:ok "lm get Order -o xlsx > rows.xlsx && unzip -tq rows.xlsx"
    dir:ok "script -qec 'lm export Order -o xlsx --to rows.bin' /dev/null < /dev/null"
    local out, _, status = dir:run "script -qec 'lm get Order -o xlsx' /dev/null < /dev/null"
    local refusal = "Error 400: --output: a terminal cannot show xlsx; send it to a file, as in > rows.xlsx"
    assert.same({ refusal, 2 }, { out:match "[^\r]*", status })
  end)
end)
