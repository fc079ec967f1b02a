--- The message of the lm error that `fn(...)` must raise, as the command would print it.
local errors = require "lm.errors"

return function(fn, ...)
  local ok, err = pcall(fn, ...)
  assert(not ok, "no error was raised")
  assert(errors.is(err), err)
  return (tostring(err):gsub("spec/[%w_/]+%.lua:%d+", "SPEC"))
end
