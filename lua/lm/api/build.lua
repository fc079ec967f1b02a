--- The hub's methods that declare, run, edit and delete tables.
local field = require "lm.manifest.field"
local shared = require "lm.api.options"

---@class lm.Hub
local Hub = require "lm.api.class"

local checked, KIND = shared.checked, shared.KIND
local RUN = { { "allow_empty", field.boolean, "" }, { "force", field.boolean, "" }, { "verbatim", field.boolean, "" } }

--- Applies the manifests, runs each connector whose input or declaration changed, and refreshes
--- what depends on them, exports included.
---@param manifests string|table A path, a declaration, or a list of either.
---@param options? lm.RunOptions
---@return lm.Summary
function Hub:build(manifests, options)
  return require("lm.hub.changing").build(self, manifests, checked("build", options, RUN))
end

--- Stores declarations, and computes those whose tables are there. It runs no connector.
---@param manifests string|table
---@return lm.Summary
function Hub:apply(manifests)
  return require("lm.hub.changing").apply(self, manifests)
end

--- Checks declarations, and their columns as far as files and stored tables tell.
---@param manifests string|table
---@return lm.Summary
function Hub:validate(manifests)
  return require("lm.hub.changing").validate(self, manifests)
end

--- The local files that building these manifests would read, as far as they can be told: a manifest
--- with mistakes still gives itself and its modules. It runs the manifests.
---@param manifests string[]
---@return fun(): string[] files Looks into folders and patterns anew at each call.
function Hub:inputs(manifests)
  return require "lm.hub.inputs"(self, manifests)
end

--- Runs a connector as it was applied, and refreshes what depends on it.
---@param name string
---@param options? lm.RunOptions
---@return lm.Summary
function Hub:run(name, options)
  return require("lm.hub.changing").run(self, name, checked("run", options, RUN))
end

--- Sends rows through a keyed connector's hooks. Each replaces the whole row that has its key, or
--- is added at the end. All that depends on the table is refreshed.
---@param name string
---@param rows table[] As its source would give them.
---@return lm.Summary
function Hub:upsert(name, rows)
  return require("lm.hub.editing").edit(self, "upsert", name, rows)
end

--- Removes the rows that have these keys from a keyed connector's table.
---@param name string
---@param rows table[] Each with the key's columns.
---@return lm.Summary
function Hub:remove(name, rows)
  return require("lm.hub.editing").edit(self, "remove", name, rows)
end

--- Calls `work`. All that it changes through this hub is kept together, or on an error not at all.
---@param work fun(hub: lm.Hub): any
---@return any ... What `work` returned.
function Hub:transaction(work)
  return require("lm.hub.editing").transaction(self, work)
end

--- Deletes a node and its rows, unless another reads it.
---@param name string
---@param options? lm.DeleteOptions
---@return boolean deleted
function Hub:delete(name, options)
  options = checked("delete", options, KIND, { { "confirm", field.func, "" } })
  return require("lm.hub.changing").delete(self, name, options)
end
