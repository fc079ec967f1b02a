--- The message of the lm error that `fn(...)` must raise, as the command would print it, but with
--- SPEC for a place in a spec, and without a scratch file's folder or the standing advice on on_error.
local errors = require "lm.errors"

return function(fn, ...)
  local ok, err = pcall(fn, ...)
  assert(not ok, "no error was raised")
  assert(errors.is(err), err)
  return (
    tostring(err)
      :gsub("\n  To carry on, set on_error.*", "")
      :gsub("spec/[%w_/]+%.lua:%d+", "SPEC")
      :gsub("[%w_/.-]*/tmp%.%w+/", "")
  )
end
