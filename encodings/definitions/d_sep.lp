% D-SEP(A,B) in the inducing path graph (Spirtes 1991, section 4). The printed set can hold A or B; this one does not.
%
% In:  ipg_mark(A,B,Mark), d_sep_of(A,B)
% Out: d_sep(V,A,B)

#defined d_sep_of/2. #defined ipg_mark/3.

ipg_parent(X,Y) :- ipg_mark(X,Y,head), ipg_mark(Y,X,tail).
ipg_spouse(X,Y) :- ipg_mark(X,Y,head), ipg_mark(Y,X,head).

ipg_ancestor(A,A) :- d_sep_of(A,_).
ipg_ancestor(B,B) :- d_sep_of(_,B).
ipg_ancestor(X,Z) :- ipg_parent(X,Y), ipg_ancestor(Y,Z).

% Start from the end that is no ancestor of the other, and follow <-> edges through ancestors of A or B.
double_arrow(A,A,B) :- d_sep_of(A,B), not ipg_ancestor(A,B).
double_arrow(B,A,B) :- d_sep_of(A,B), ipg_ancestor(A,B).
double_arrow(W,A,B) :- double_arrow(V,A,B), ipg_spouse(V,W), ipg_ancestor(W,A).
double_arrow(W,A,B) :- double_arrow(V,A,B), ipg_spouse(V,W), ipg_ancestor(W,B).

d_sep(V,A,B) :- double_arrow(V,A,B), V != A, V != B.
d_sep(P,A,B) :- double_arrow(V,A,B), ipg_parent(P,V), P != A, P != B.
