-- Returns the first room in a queue that is named after `after`, or else a name for a new one.
-- Seekers who come before that room is made get the same name, until they would fill it: they meet,
-- and a crowd does not fight over one room.
local queue, after, proposal, seats = ARGV[1], ARGV[2], ARGV[3], tonumber(ARGV[4])

-- The next name, counting in base 36.
local function successor(name)
    local stem, digit, carried = name:match('^(.*)([^z])(z*)$')
    return stem .. (digit == '9' and 'a' or string.char(digit:byte() + 1)) .. ('0'):rep(#carried)
end

local waiting = call('ZRANGEBYLEX', QUEUE .. queue, '(' .. after, '+', 'LIMIT', 0, 1)[1]
if waiting then return waiting end

local pending = call('HGET', PROPOSAL .. queue, 'name')
if pending and pending > after and call('HINCRBY', PROPOSAL .. queue, 'seekers', 1) <= seats then
    return pending
end

-- Later names must sort later, though the nodes' clocks differ a little.
local last = call('HGET', CLUSTER, 'last_match')
if last and proposal <= last then proposal = successor(last) end
call('HSET', CLUSTER, 'last_match', proposal)
call('HSET', PROPOSAL .. queue, 'name', proposal, 'seekers', 1)
call('PEXPIRE', PROPOSAL .. queue, LEASE_MS)
return proposal
