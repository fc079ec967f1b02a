local options = require "lm.cli.options"

---@type lm.Command
return {
  summary = "Prints the draft of a manifest that fuses files: its key, paired columns and hooks.",
  example = "lm init erp.csv crm.csv > orders.lua",
  arguments = { { "file", "In the order in which their values win.", count = "+" } },
  options = { options.encoding },
  run = function(args, session)
    session:print(require "lm.cli.reworded"(function()
      return session:hub():init(args.file, { encoding = args.encoding })
    end))
  end,
}
