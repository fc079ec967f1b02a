--- The nodes as a graph of who reads whom.
local errors = require "lm.errors"
local names = require "lm.names"

local graph = {}

--- The nodes that `node` reads, in a steady order.
---@param catalog lm.Catalog
---@param node lm.Node
---@return lm.Node[]
function graph.inputs(catalog, node)
  local inputs = {}
  for i, name in ipairs(names.sorted(node.inputs)) do
    inputs[i] = catalog:at(node.inputs[name])
  end
  table.sort(inputs, function(a, b)
    return (a.id or 0) < (b.id or 0)
  end)
  return inputs
end

--- The given nodes and all that they read, each after its inputs. A cycle is refused.
---@param catalog lm.Catalog
---@param nodes lm.Node[]
---@return lm.Node[]
function graph.with_ancestors(catalog, nodes)
  local ordered, done, trail = {}, {}, {}
  local function visit(node)
    for i, earlier in ipairs(trail) do
      if earlier == node then
        local cycle = table.concat(names.of(trail), " reads ", i)
        errors.raise(400, "%s reads %s, which is a cycle; take one of these inputs out", cycle, node.name)
      end
    end
    if not done[node] then
      trail[#trail + 1] = node
      for _, input in ipairs(graph.inputs(catalog, node)) do
        visit(input)
      end
      trail[#trail], done[node], ordered[#ordered + 1] = nil, true, node
    end
  end
  for _, node in ipairs(nodes) do
    visit(node)
  end
  return ordered
end

--- An export holds its target locked until the run ends, and a connector may read another part of that.
---@param nodes lm.Node[]
---@return lm.Node[]
function graph.exports_last(nodes)
  local tables, exports = {}, {}
  for _, node in ipairs(nodes) do
    table.insert(node.kind == "export" and exports or tables, node)
  end
  return table.move(exports, 1, #exports, #tables + 1, tables)
end

return graph
