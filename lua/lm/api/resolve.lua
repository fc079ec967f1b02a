--- The hub's methods that review a resolution.
local collect = require "lm.api.collect"
local shared = require "lm.api.options"

---@class lm.Hub
local Hub = require "lm.api.class"

local checked, LINE = shared.checked, shared.LINE

---@param what "ambiguous"|"history"
---@param name string An entity with `resolution`.
---@param ... any For history, a source and an identity.
---@return lm.Flow
function Hub:review(what, name, ...)
  local review, row = require "lm.resolve.review", { ... }
  return self:reading(function(session, catalog)
    return review[what](session, review.entity(catalog, name), row[1], row[2])
  end)
end

--- The rows that a resolution left alone for a tie or a doubt, with their candidates.
---@param name string
---@return table[]
function Hub:ambiguous(name)
  return collect(self:review("ambiguous", name))
end

--- To what a source's row has been linked, by which rule, and who decided; oldest first.
---@param name string
---@param source string
---@param identity any
---@return table[]
function Hub:history(name, source, identity)
  return collect(self:review("history", name, source, identity))
end

local ASSERTION = {
  { "left", LINE, "", required = true },
  { "right", LINE, "", required = true },
  { "reason", LINE, "" },
  { "by", LINE, "" },
}

--- Makes two rows of a resolution one entity, whatever its rules say.
---@param name string
---@param options lm.AssertOptions
---@return lm.Summary
function Hub:assert_same(name, options)
  return require "lm.resolve.decide"(self, "assert-same", name, checked("assert_same", options, ASSERTION))
end

--- Keeps two rows of a resolution apart, whatever its rules say.
---@param name string
---@param options lm.AssertOptions
---@return lm.Summary
function Hub:assert_distinct(name, options)
  return require "lm.resolve.decide"(self, "assert-distinct", name, checked("assert_distinct", options, ASSERTION))
end

--- Takes back the assertion about two rows.
---@param name string
---@param options lm.AssertOptions
---@return lm.Summary
function Hub:retract(name, options)
  return require "lm.resolve.decide"(self, "retract", name, checked("retract", options, ASSERTION))
end
