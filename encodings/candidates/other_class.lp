% A guessed MAG that has the skeleton of a given PAG, but lies outside its class. These are the constraints of mags.lp,
% each one broken.
%
% In:  head/2, tail/2, adjacent/2, and shown(A,B,Mark) as in mags.lp

#include "../definitions/discriminating.lp".
#defined shown/3.

differs :- shown(A,B,head), tail(A,B).
differs :- shown(A,B,tail), head(A,B).
differs :- head(A,B), head(C,B), A != C, not adjacent(A,C), not shown(A,B,head).
differs :- discriminates(_,_,C,B), head(B,C), not shown(B,C,head).
:- not differs.
