% Possible-D-SEP (Spirtes 1991, section 5), with the paper's three clauses. Clause 3 does not ask that X and Z be
% adjacent, unlike later textbook versions. The set depends on A alone, until A and B are removed from it.
%
% In:  a partly oriented graph, possible_d_sep_of(A)
% Out: possible_d_sep(Y,A)

#include "marks.lp".
#defined possible_d_sep_of/1.

possible_d_sep(A,A) :- possible_d_sep_of(A).
possible_d_sep(Y,A) :- possible_d_sep_of(A), adjacent(A,Y).

possible_d_sep(Y,A) :-
    possible_d_sep(X,A), possible_d_sep(Z,A), head(Y,X), head(Z,X), Y != Z, not adjacent(Y,Z).

possible_d_sep(Y,A) :- possible_d_sep(X,A), adjacent(X,Y), adjacent(Y,Z), possible_d_sep(Z,A), X < Z.
