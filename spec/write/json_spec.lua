local written = require "spec.support.written"

describe("JSON output", function()
  it("is an indented array in which values are strings or null", function()
    assert.equal(
      '[\n  {\n    "a": "=x",\n    "n": "1"\n  },\n  {\n    "a": null,\n    "n": null\n  }\n]\n',
      (written("json", { "a", "n bigint" }, { { "=x", 1 }, {} }))
    )
  end)

  it("is an empty array when there are no rows", function()
    assert.equal("[]\n", (written("json", { "a" }, {})))
  end)

  it("stays one array across batches", function()
    local rows = {}
    for i = 1, 2500 do
      rows[i] = { ('"\1'):rep(i % 40) .. i }
    end
    local text, counted = written("json", { "a" }, rows)
    local decoded = require("dkjson").decode(text)
    assert.same({ 2500, 2500, rows[2479][1] }, { counted.rows, #decoded, decoded[2479].a })
  end)
end)

describe("JSON Lines output", function()
  it("escapes names and text, and nothing beyond ASCII", function()
    assert.equal('{"a\\"": "é\\n\\u001b\\\\"}\n', (written("jsonl", { 'a"' }, { { "é\n\27\\" } })))
  end)

  it("gives lists as arrays and conflicts as a string", function()
    assert.equal(
      '{"ids": ["1", null, "3"], "_conflicts": "{}"}\n{"ids": null, "_conflicts": "{}"}\n',
      (written("jsonl", { "ids bigint[]", "_conflicts conflicts" }, { { { 1, nil, 3 } }, {} }))
    )
  end)
end)
