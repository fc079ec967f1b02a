--- The commands that exist both for any table and for one kind, such as `get` and `entity get`.
local errors = require "lm.errors"
local options = require "lm.cli.options"
local status = require "lm.cli.status"

local shared = {}

---@class lm.Variant
---@field summary string
---@field example string
---@field kind? string The only kind of declaration that it takes.

---@param variant lm.Variant
---@return lm.Parameter[]
local function name_argument(variant)
  return {
    { "name", variant.kind and ("The %s, or its table."):format(variant.kind) or "A declaration, or its table." },
  }
end

---@param variant lm.Variant
---@return lm.Command
function shared.get(variant)
  return {
    summary = variant.summary,
    example = variant.example,
    arguments = name_argument(variant),
    options = options.with_query(),
    run = function(args, session)
      local query, most = options.query(args), session:most_rows()
      -- The row after the last one shown tells whether there are more.
      query.kind, query.limit = variant.kind, most and most + 1 or query.limit
      session:show(session:hub():flow(args.name, query))
    end,
  }
end

---@param variant lm.Variant
---@return lm.Command
function shared.list(variant)
  return {
    summary = variant.summary,
    example = variant.example,
    run = function(_, session)
      session:show(session:hub():listing("nodes", variant.kind))
    end,
  }
end

---@param variant lm.Variant
---@return lm.Command
function shared.delete(variant)
  return {
    summary = variant.summary,
    example = variant.example,
    arguments = name_argument(variant),
    options = { { "--force", "Do not ask first." } },
    run = function(args, session)
      local lost
      local function confirm(loss)
        lost = loss
        local agreed = args.force or session:ask(("Delete %s?"):format(loss))
        if agreed == nil then
          errors.raise(400, "this would delete %s, and there is no terminal to ask at; add --force", loss)
        end
        return agreed
      end
      if not session:hub():delete(args.name, { kind = variant.kind, confirm = confirm }) then
        session:note "Nothing was deleted."
        return status.FAILED
      end
      session:print(("Deleted %s.\n"):format(lost))
    end,
  }
end

--- A command that hands manifests to the hub's method of that name.
---@param method "apply"|"validate"
---@param variant lm.Variant
---@return lm.Command
function shared.manifests(method, variant)
  return {
    summary = variant.summary,
    example = variant.example,
    arguments = { { "manifest", "A Lua file of declarations.", count = "*" } },
    options = { { "-f --file", "The same, as an option.", value = "FILE", count = "*" } },
    run = function(args, session)
      local files = table.move(args.manifest, 1, #args.manifest, #args.file + 1, args.file)
      if #files == 0 then
        session:misused "name a manifest, as in -f orders.lua"
      end
      local hub = session:hub()
      require("lm.cli.summary").show(session, hub[method](hub, files), method)
    end,
  }
end

return shared
