// The scripts that have no JSDoc types are not checked. Whatever a typed script imports from them has the type any.
declare module '*.js';
