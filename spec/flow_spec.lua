local Flow = require "lm.flow"
local settings = require "lm.settings"
local steps = require "lm.core.step"

describe("a flow", function()
  local chunk_rows = settings.chunk_rows
  after_each(function()
    settings.chunk_rows = chunk_rows
    steps.threads(0)
  end)

  local function numbers(count)
    local rows = {}
    for i = 1, count do
      rows[i] = { n = tostring(i) }
    end
    return Flow.of_rows("numbers", { { name = "n", type = "text" } }, rows)
  end

  it("keeps its rows in order on any number of threads", function()
    settings.chunk_rows = 3
    for _, threads in ipairs { 1, 2, 8 } do
      steps.threads(threads)
      local flow = numbers(500)
      flow:put("N", "bigint", flow:add(steps.cast(1, "bigint")))
      local rows = flow:list()
      assert.equal(500, #rows)
      for i, row in ipairs(rows) do
        assert.same({ n = i }, row)
      end
    end
  end)

  it("gives again the rows that a survey looked at, however many", function()
    settings.chunk_rows = 2
    local flow, seen = numbers(100), 0
    flow:survey(function(batch)
      seen = seen + batch:size()
      return seen >= 80
    end)
    assert.equal(80, seen)
    assert.same(numbers(100):list(), flow:list())
  end)

  it("raises a fault that nobody takes", function()
    local flow = numbers(1)
    flow:add(steps.cast(1, "date"))
    local _, err = pcall(flow.list, flow)
    assert.equal('Error 400: numbers: "1" is not a date such as 2026-07-04', tostring(err))
  end)

  it("leaves a copy its rows when the batch is shed", function()
    local columns = { { name = "n", type = "text" } }
    local batch <close> = Flow.batch_of(columns, { { n = "kept" } })
    local copy <close> = batch:copy()
    batch:run(steps.encode()):run(steps.shed())
    local others = {}
    for i = 1, 50 do
      others[i] = Flow.batch_of(columns, { { n = "other" } })
    end
    assert.same({ "kept", "other" }, { copy:get(1, 1), others[1]:get(1, 1) })
  end)

  it("suggests a column for a misspelt one", function()
    local flow = Flow.of_rows("t_erp", { { name = "amount", type = "text" } }, {})
    local _, err = pcall(flow.column, flow, "amuont", "--sort")
    assert.equal('Error 400: --sort: t_erp has no column "amuont"; did you mean "amount"?', tostring(err))
  end)
end)
