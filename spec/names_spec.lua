local names = require "lm.names"

describe("names.finder", function()
  it("agrees with names.find as its list grows", function()
    local items, all = {}, { "ab", "É", "AB", "ab", "Ab", "é", "aB", "x" }
    local find = names.finder(items)
    for _, added in ipairs(all) do
      items[#items + 1] = { name = added }
      for _, name in ipairs(all) do
        assert.same({ names.find(items, name) }, { find(name) })
      end
    end
  end)
end)
