--- A busted output handler: the usual report, then one line of totals. Under CI=true a skipped
--- spec fails the run.
return function(options)
  local handler = require "busted.outputHandlers.plainTerminal"(options)
  require("busted").subscribe({ "exit" }, function()
    local failed, skipped = handler.failuresCount + handler.errorsCount, handler.pendingsCount
    local totals = ("\n%d passed, %d failed"):format(handler.successesCount, failed)
    print(skipped > 0 and ("%s, %d skipped"):format(totals, skipped) or totals)
    os.exit(failed == 0 and (skipped == 0 or os.getenv "CI" ~= "true"), true)
  end)
  return handler
end
