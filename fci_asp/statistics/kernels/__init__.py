"""The compiled loops of the independence tests. Each is compiled only when a table first needs it.

Every kernel ends in the same five arguments, and for each job finds the subset with the largest p-value:
    jobs      a row (a, b, start, stop, size) asks about the subsets of members[start:stop], less a and b, of that size
    members   the pools, one after another
    chosen    out: the best subset
    figures   out: its p-value, the rows used and the effect size. Left as it is if no subset could be tested
    halt      the kernel returns as soon as halt[0] is set
"""
