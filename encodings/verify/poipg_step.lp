% A stronger form of the statements in poipg.lp, which is far quicker to prove: they hold of any sound marks, and one
% step of the rules from sound marks gives a sound one. By induction, the marks of the POIPG are sound.
%
% In:  the production rules, with `concluded_` before each mark in a head

#include "poipg.lp".

sound_head(A,B) :- joined(A,B), not ancestor(B,A).
sound_tail(A,B) :- ipg_mark(A,B,tail).

{ head(A,B) } :- sound_head(A,B).
{ tail(A,B) } :- sound_tail(A,B).

violation(()) :- concluded_head(a,b), not sound_head(a,b).
violation(()) :- concluded_tail(a,b), not sound_tail(a,b).
