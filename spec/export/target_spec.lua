local lm = require "lm"
local refusal = require "spec.support.refusal"

describe("an export's target", function()
  local query = lm.sqlite { path = "a.db", query = "select 1" }
  for message, fields in pairs {
    ["mode: goes with a database; leave it out"] = { to = "a.csv", mode = "insert" },
    ["region: goes with an s3:// address; leave it out"] = { to = "a.db", region = "eu-west-3" },
    ["key: goes with the mode upsert"] = { to = "a.db", key = "id" },
    ["format: does not go with a database; leave it out"] = { to = "postgresql://db/erp", format = "csv" },
    ["to: has a query, which cannot be written to; give a table"] = { to = query },
    ["to: cannot write to ftp://h/a.csv; name a file, or an s3:// or postgresql:// address"] = {
      to = "ftp://u:p@h/a.csv",
    },
    ["to: cannot tell the format of s3://b/a.db; end it in one of: .csv, .json, .jsonl, .ndjson, .xlsx"] = {
      to = "s3://b/a.db",
    },
  } do
    it("is refused with " .. message, function()
      fields.table = "T"
      assert.matches("export." .. message, refusal(lm.export, fields), 1, true)
    end)
  end
end)
