-- Returns the first room in a queue that is named after `after`, or else a name for a new one.
-- Until that room is made, every seeker is given the same name, so that they meet.
local queue, after, proposal = ARGV[1], ARGV[2], ARGV[3]

-- The next name, counting in base 36.
local function successor(name)
    local stem, digit, carried = name:match('^(.*)([^z])(z*)$')
    return stem .. (digit == '9' and 'a' or string.char(digit:byte() + 1)) .. ('0'):rep(#carried)
end

local waiting = call('ZRANGEBYLEX', QUEUE .. queue, '(' .. after, '+', 'LIMIT', 0, 1)[1]
if waiting then return waiting end

local pending = call('GET', PROPOSAL .. queue)
if pending and pending > after then return pending end

-- Later names must sort later, though the nodes' clocks differ a little.
local last = call('HGET', CLUSTER, 'last_match')
if last and proposal <= last then proposal = successor(last) end
call('HSET', CLUSTER, 'last_match', proposal)
call('SET', PROPOSAL .. queue, proposal, 'PX', LEASE_MS)
return proposal
