local contest = require "spec.bench.contest"

describe("a benchmark contest", function()
  local function against(baseline)
    local ours = { name = "ours", command = "cp products.csv out.csv" }
    return { name = "spec", data = "orders", ours, baseline }
  end

  it("measures the memory of each contender's command, and not of its set-up", function()
    local hungry = "dd if=/dev/zero of=/dev/null bs=64M count=1"
    local function megabytes(setup, command)
      local baseline = { name = "other", setup = setup, command = command, result = "cat products.csv" }
      return contest(against(baseline), 10, 1)[2].megabytes
    end
    assert.is_true(megabytes(":", hungry) > 64)
    assert.is_true(megabytes(hungry, ":") < 64)
  end)

  it("makes what contenders only read once", function()
    local tally = os.tmpname()
    local reads = ("echo >> %s; cp products.csv kept.csv"):format(tally)
    contest(against { name = "other", reads = reads, command = "cp kept.csv out.csv" }, 10, 3)
    assert.equal(1, require("lfs").attributes(tally, "size"))
    os.remove(tally)
  end)

  it("refuses a contender that writes another result", function()
    local workload = against { name = "other", command = "cp erp.csv out.csv" }
    assert.error_matches(function()
      contest(workload, 10, 1)
    end, "^other disagrees with ours; compare .*/bench/spec/%*/%.result$")
  end)

  it("refuses a contender that fails", function()
    local workload = against { name = "other", command = "echo no; false" }
    assert.error_matches(function()
      contest(workload, 10, 1)
    end, "^`echo no; false` in .*/bench/spec/2 said: no\n$")
  end)
end)
