--- `local _env <close> = environment { NAME = "value" }`: os.getenv sees these variables, and none
--- of the AWS_ ones that the run inherited.
return function(variables)
  local getenv = os.getenv
  rawset(os, "getenv", function(name)
    return variables[name] or not name:find "^AWS_" and getenv(name) or nil
  end)
  return setmetatable({}, {
    __close = function()
      rawset(os, "getenv", getenv)
    end,
  })
end
