% The rules, run to their end on a guessed model, give a false mark or underline.
%
% In:  truth(Kind), the production rules, rule(Name) for each, and output(Kind) for the graph that they make

#include "models.lp".
#include "true_graph.lp".
#defined final_tail/2. #defined underlined/3.

pinned(a;b).

derived(head) :- head(a,b).
derived(tail) :- tail(a,b).
derived(tail) :- final_tail(a,b).

violation((mark(Output,a,b,Mark), mark(Truth,a,b,True))) :-
    output(Output), truth(Truth), derived(Mark), opposite(Mark,True), true_mark(a,b,True).
violation((noncollider(a,b,V), mark(Truth,a,b,head), mark(Truth,V,b,head))) :-
    truth(Truth), underlined(a,b,V), true_mark(a,b,head), true_mark(V,b,head).
