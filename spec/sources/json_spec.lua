local landed = require "spec.support.landed"
local lm = require "lm"
local refusal = require "spec.support.refusal"
local scratch = require "spec.support.scratch"

local function lines(text, fields)
  local dir <close> = scratch { ["a.jsonl"] = text }
  fields = fields or {}
  fields.from = lm.jsonl(dir:path "a.jsonl")
  return landed(fields)
end

local function document(text, member, on_error)
  local dir <close> = scratch { ["a.json"] = text }
  return landed { from = lm.json { path = dir:path "a.json", member = member }, on_error = on_error }
end

describe("lm.jsonl", function()
  it("keeps numbers exact, and booleans", function()
    local result = lines [[
{"id": 9223372036854775807, "big": 9223372036854775808, "price": 0.10, "ok": true, "s": "e\u0301\n\ud83d\ude00"}
{"id": -0, "big": 1, "price": 1.5E+30, "ok": false, "s": ""}]]
    assert.same({ "id:bigint", "big:numeric", "price:numeric", "ok:boolean", "s:text" }, result.columns)
    assert.same({
      { "9223372036854775807", "9223372036854775808", "0.1", "true", "é\n😀" },
      { "0", "1", "1500000000000000000000000000000", "false", false },
    }, result.rows)
  end)

  it("flattens objects, and keeps arrays as JSON", function()
    local result = lines [[
{"to": {"city": "Oslo", "at": {"lat": 59.9}}, "tags": [ "\u00e9 b\" ", {"n": [1.50, null, true], "": {}}, "" ], "id": 1}
{"to": null, "tags": [], "id": {"old": 7}}]]
    assert.same({ "to.city:text", "to.at.lat:numeric", "tags:text", "id:bigint", "id.old:bigint" }, result.columns)
    assert.same({
      { "Oslo", "59.9", '["é b\\" ",{"n":[1.50,null,true],"":{}},""]', "1", false },
      { false, false, "[]", false, "7" },
    }, result.rows)
  end)

  it("loses no column or value that comes late", function()
    local result = lines(('{"a": 1.50, "b": 1}\n'):rep(30000) .. '{"late": true, "b": 2, "a": "n/a"}\n')
    assert.same({ "a:text", "b:bigint", "late:boolean" }, result.columns)
    assert.same({ { "1.50", "1", false }, { "n/a", "2", "true" } }, { table.unpack(result.rows, 30000) })
  end)

  it("takes a byte order mark, any line ends and blank lines", function()
    local result = lines '\u{FEFF}{"a":1}\r\n\r\n {"a":2} \r{"a":3}\n  \n'
    assert.same({ { "1" }, { "2" }, { "3" } }, result.rows)
    assert.equal(2, result.account.skipped)
  end)

  it("sets each bad line aside, without a trace in the columns", function()
    local bad = {
      { '{"a": "x", "new": 1, "a": 2}', 'has the member "a" twice' },
      { '{"b.c": 1, "b": {"c": 2}}', 'has the member "b.c" twice' },
      { '{"a": "open', "is not JSON: it ends too early" },
      { '{"a": NaN}', "is not JSON: NaN and Infinity are no numbers there; write null" },
      { "{'a': 1}", "is not JSON: invalid char in json text" },
      { '{"a": 1} 2', "has more after its object; give each object a line of its own" },
      { "12", 'is not an object such as {"id": 1}' },
      { '{"a": "\\ud83d!"}', "has half of a surrogate pair in a \\u escape" },
      { '{"": 1}', "has a member whose name is empty or holds \\u0000" },
      { '{"a":' .. ("["):rep(100), "has objects and arrays that lie more than 100 deep" },
    }
    local text, expected = "", {}
    for i, case in ipairs(bad) do
      text, expected[i] = text .. case[1] .. '\n{"a": 1}\n', { 2 * i - 1, case[1], case[2] }
    end
    local result, found = lines(text, { on_error = "reject" }), {}
    for i, reject in ipairs(result.rejects) do
      found[i] = { reject.line, reject.raw, reject.reason }
    end
    assert.same(expected, found)
    assert.same({ { "a:bigint" }, #bad }, { result.columns, #result.rows })
  end)

  it("refuses what is not JSON Lines, or is past a limit", function()
    local wide = {}
    for i = 1, 16385 do
      wide[i] = ('"c%d":1'):format(i)
    end
    for text, message in pairs {
      ['{}\n{"a":"\xE9"}'] = 'a.jsonl:2: this is not UTF-8; name its encoding, as in encoding = "windows-1252"',
      ["\xFF\xFE{\0}\0"] = 'a.jsonl:1: this is not UTF-8; name its encoding, as in encoding = "UTF-16"',
      ['[{"a":1}]'] = "a.jsonl starts with an array, not an object; for one array of objects, use lm.json",
      ['{"a":1e9999}'] = 'a.jsonl:1: a: "1e9999" has more digits than the 1000 that a number may have',
      ["{" .. table.concat(wide, ",") .. "}"] = "a.jsonl has more than the 16384 columns that a table may have",
    } do
      assert.equal("Error 400: " .. message, refusal(lines, text))
    end
  end)

  it("names a bad cell in a column that another file widens", function()
    local dir <close> = scratch { ["a.jsonl"] = '{"n": 1e9999}', ["b.jsonl"] = '{"n": "x"}' }
    assert.equal(
      'Error 400: a.jsonl:1: n: "1e9999" has more digits than the 1000 that a number may have',
      refusal(landed, { from = lm.jsonl(dir.folder) })
    )
  end)

  it("takes a column's type from the files that have values in it", function()
    local dir <close> = scratch { ["a.jsonl"] = '{"n": null}', ["b.jsonl"] = '{"n": 1}', ["c.jsonl"] = '{"n": null}' }
    assert.same({ "n:bigint" }, landed({ from = lm.jsonl(dir.folder) }).columns)
  end)
end)

describe("lm.json", function()
  it("reads what JSON Lines would, across any number of reads", function()
    local items = {}
    for i = 1, 20000 do
      items[i] = ('{"n": %d, "s": "%s]\\"", "o": {"l": [%d]}}'):format(i, ("x"):rep(i == 9 and 600000 or i % 50), i)
    end
    local expected = lines(table.concat(items, "\n"))
    assert.same(expected.rows, document("[\n" .. table.concat(items, " ,\n") .. "]\n").rows)
  end)

  it("finds the array under its members", function()
    local text = '{"items": [{"a": 0}], "x": {"data": {"items": [1]}}, "data": {"n": 2, "items": [{"a": 1}], "z": []}}'
    assert.same({ { "0" } }, document(text, "items").rows)
    assert.same({ { "1" } }, document(text, { "data", "items" }).rows)
  end)

  it("sets bad items aside at their lines", function()
    local result = document('[{"a": 1},\n null,\n\n {"a": 1,\n "a": 2}, [\n3], {"a": 4}]', nil, "reject")
    local found = {}
    for i, reject in ipairs(result.rejects) do
      found[i] = reject.line .. " " .. reject.raw
    end
    assert.same({ "2 null", '4 {"a": 1,\n "a": 2}', "5 [\n3]" }, found)
    assert.same({ { "1" }, { "4" } }, result.rows)
  end)

  it("judges an item alike whether it is the first or a later one", function()
    for _, before in ipairs { "", '{"a": 0},' } do
      for item, message in pairs {
        ['{"a": 1,\n"b": tru}'] = "2: this is not JSON: invalid string in json text",
        ['{"a": 1, "a": 2,\n\n}'] = "3: this is not JSON: a comma stands before a closing bracket; remove it",
        ['{"a": [1}]'] = "1: this is not JSON: after array element, I expect ',' or ']'",
        ['{"a": [1, 2},\n{"a": 3}]\n\n, "b": 4}'] = "1: this is not JSON: after array element, I expect ',' or ']'",
        ['{"a": "b": 1},\n"c": 2}'] = "1: this is not JSON: after key and value, inside map, I expect ',' or '}'",
        ['{"a": "open},\n{"a": "x"}'] = "1: this is not JSON: invalid character inside string",
        ['{"a":' .. ("["):rep(100) .. ("]"):rep(100) .. "}"] = "1: objects and arrays lie more than 100 deep",
      } do
        assert.equal("Error 400: a.json:" .. message, refusal(document, "[" .. before .. item .. "]", nil, "reject"))
      end
      local rows = document("[" .. before .. [[{"a": "\\"}, {"a": "}\"{\\\"["}]] .. "]").rows
      assert.same({ { "\\" }, { '}"{\\"[' } }, { table.unpack(rows, #rows - 1) })
    end
  end)

  it("keeps the record for a hook that rejects", function()
    local hooks = { lm.hooks.require { column = "a", on_error = "reject" } }
    assert.equal('{"b":2}', lines('{"a":1}\n{"b":2}', { hooks = hooks }).rejects[1].raw)
  end)

  it("refuses a document that is broken or has no such array", function()
    for _, case in ipairs {
      { '[{"a": 1},\n{"a": 2}', nil, ":2: this is not JSON: it ends too early" },
      { '[{"a": 1},\n]', nil, ":2: this is not JSON: a comma stands before a closing bracket; remove it" },
      { '[{"a": 1, }]', nil, ":1: this is not JSON: a comma stands before a closing bracket; remove it" },
      { "// Orders\n[]", nil, ":1: this is not JSON: it has a comment; remove it" },
      { "```json\n[]", nil, ":1: this is not JSON: a ` stands outside any text; remove the fence round the document" },
      { '{"a": 1}\n{"a": 2}', nil, ":2: this is not JSON: trailing garbage; for one object a line, use lm.jsonl" },
      { '{"rows": []}', nil, ' is not an array; member names the one to read, and "rows" holds one' },
      { '{"rows": []}', "row", ' has no array under that member; member names the one to read, and "rows" holds one' },
      { '{"rows": [],\n"rows": []}', "rows", ":2: the member that holds the rows comes twice" },
      { "12", nil, " is not an array; give an array of objects, or use lm.jsonl" },
      { ("["):rep(200), nil, ":1: objects and arrays lie more than 100 deep" },
    } do
      assert.equal("Error 400: a.json" .. case[3], refusal(document, case[1], case[2]))
    end
  end)
end)
