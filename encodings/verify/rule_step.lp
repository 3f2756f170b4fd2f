% One step of a rule: if the marks so far are true, so is the next one. By induction, all that the rules derive is true.
%
% The driver adds the production rules with `concluded_` before each mark in a head. The marks so far are any true ones,
% as long as the colliders are among them. So the rules are also sound after any true background knowledge.
%
% In:  truth(Kind), checking(Name), and rule(Name) for this rule and those that it builds on

#include "models.lp".
#include "true_graph.lp".
#defined concluded_final_tail/2. #defined underlined/3.

own_graph.
pinned(a;b).

{ head(A,B) } :- true_mark(A,B,head).
{ tail(A,B) } :- true_mark(A,B,tail).
{ final_tail(A,B) } :- true_mark(A,B,tail).
:- collides(A,B), not head(A,B), not checking(r0).
:- tail(A,B), not final_tail(A,B).

violation(()) :- concluded_head(a,b), not true_mark(a,b,head).
violation(()) :- concluded_tail(a,b), not true_mark(a,b,tail).
violation(()) :- concluded_final_tail(a,b), not true_mark(a,b,tail).
violation(()) :- checking(underline), underlined(a,b,V), true_mark(a,b,head), true_mark(V,b,head).
