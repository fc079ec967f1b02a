local scratch = require "spec.support.scratch"

local START = [[
local lm = require "lm"
local a = lm.connector { name = "a", from = lm.csv "a.csv" }
local b = lm.connector { name = "b", from = lm.csv "b.csv" }
local left, right, out = { table = a, key = "id" }, { table = b, key = "id" }, lm.export { table = a, to = "out.csv" }
local function c(fields) fields.name, fields.from = "c", fields.from or lm.csv "a.csv"; return lm.connector(fields) end
]]

local function project(returned)
  local files = { ["a.csv"] = "id,n\n1,2\n", ["b.csv"] = "id,n\n1,3\n", ["parts.csv/part-00000.csv"] = "" }
  files["job.lua"] = START .. "return " .. returned
  return scratch(files)
end

--- What is printed, with no Spark to be found.
local function said(dir)
  local out, err = dir:run "SPARK_HOME= lm build --spark local --print-job job.lua"
  return out .. err
end

describe("planning a Spark job", function()
  for declaration, refusal in pairs {
    ['c { from = lm.sqlite { path = "x.db", table = "t" } }'] = "5: connector c: --spark does not cover lm.sqlite",
    ['c { from = lm.csv "-" }'] = "5: connector c: --spark does not cover reading stdin, which is not a file",
    ['c { mode = "append" }'] = '5: connector c: --spark does not cover mode = "append"',
    ['c { key = "id" }'] = "5: connector c: --spark does not cover a connector's `key`",
    ['c { hooks = { lm.hooks.parse_date { column = "n", on_error = "empty" } } }'] = '5: connector c: \z
      --spark does not cover on_error = "empty", whose rejects need a store',
    ['c { hooks = { lm.hooks.lookup { table = b, from = "id", to = "id" } } }'] = "5: connector c: \z
      --spark does not cover the lookup hook",
    ['lm.derive { name = "D", from = a }'] = "6: derive D: --spark does not cover lm.derive",
    ['lm.join { name = "J", left = left, right = { table = b, key = next } }'] = "6: join J: \z
      --spark does not cover a key that is a function",
    ['lm.join { name = "J", left = left, right = right, into = next, columns = { "x" } }'] = '6: join J: \z
      --spark does not cover `into` with no type for the column "x"',
    ['lm.export { table = a, to = "parts.csv", limit = 1 }'] = "6: export parts.csv: \z
      --spark does not cover `limit` in a folder of parts",
    ['lm.export { table = a, to = "s3://b/a.csv" }'] = "6: export s3://b/a.csv: --spark does not cover an export to S3",
  } do
    it("refuses " .. declaration, function()
      local dir <close> = project(("{ out, %s }"):format(declaration))
      assert.equal("Error 400: job.lua:" .. refusal .. "\n", said(dir))
    end)
  end

  it("refuses a manifest with no export, and an export over an input", function()
    local dir <close> = project "a"
    assert.equal("Error 400: --spark fills no store, and the manifest exports nothing; add an lm.export\n", said(dir))
    dir:write("job.lua", START .. 'return lm.export { table = a, to = "a.csv" }')
    assert.equal("Error 400: cannot export to a.csv: it is an input of connector a; choose another path\n", said(dir))
  end)

  it("refuses an entity once the store holds a decision on it", function()
    local dir <close> =
      project '{ out, lm.entity { name = "E", match = { "id" }, sources = { { table = a }, { table = b } } } }'
    dir:ok "lm build job.lua"
    assert.matches("3. entity E (from 1, 2): 8 tasks\n", said(dir), 1, true)
    dir:ok "lm conflicts decide E 1 n --value 4 --reason agreed"
    assert.equal(
      "Error 400: job.lua:6: entity E: --spark does not cover the decisions that lm.db holds on it\n",
      said(dir)
    )
  end)

  it("says why a stage is one task", function()
    local dir <close> = project "{ out, c { hooks = { lm.hooks.filter { where = function() return true end } } } }"
    assert.equal(
      "1. connector a: 8 tasks\n2. connector c: 1 task, as it has a function that is not pure\n\z
        3. export out.csv (from 1): 1 task, as it writes one file\n",
      said(dir)
    )
  end)
end)
