--- The commands by which a person rules on two rows of a resolution.
local summary = require "lm.cli.summary"

---@param method "assert_same"|"assert_distinct"|"retract"
---@param variant lm.Variant
---@return lm.Command
return function(method, variant)
  return {
    summary = variant.summary,
    example = variant.example,
    arguments = { { "name", "The entity, or its table." } },
    options = {
      { "--left", "One row.", value = "SOURCE:IDENTITY", count = 1 },
      { "--right", "The other, of another source.", value = "SOURCE:IDENTITY", count = 1 },
      { "--reason", "Why, for the history.", value = "TEXT" },
      { "--by", "Who decided. Default: your login name.", value = "NAME" },
    },
    run = function(args, session)
      local hub, options = session:hub(), { left = args.left, right = args.right, reason = args.reason, by = args.by }
      summary.show(session, hub[method](hub, args.name, options), "run")
    end,
  }
end
