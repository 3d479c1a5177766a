//! Calls a submitted function for each line on descriptor 3, and answers on descriptor 4, as internal/run/check describes.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::fmt::{Debug, Write as _};
use std::fs::File;
use std::hash::Hash;
use std::io::{BufRead, BufReader, Write as _};
use std::os::fd::FromRawFd;
use std::panic::{self, AssertUnwindSafe};

/// A value as the worker sends it. A number, and true, false and null, keep their text.
pub enum Json {
    Word(String),
    Text(String),
    List(Vec<Json>),
    /// Names and values in turn.
    Object(Vec<Json>),
}

type Rest<'a> = std::iter::Peekable<std::str::Chars<'a>>;

/// Reads JSON that is valid and has no blanks.
fn parse(rest: &mut Rest) -> Json {
    match rest.next_if(|c| "\"[{".contains(*c)) {
        Some('"') => Json::Text(parse_text(rest)),
        Some(open) => {
            let mut items = Vec::new();
            while rest.next_if(|c| "]}".contains(*c)).is_none() {
                rest.next_if(|c| ",:".contains(*c));
                items.push(parse(rest));
            }
            if open == '[' { Json::List(items) } else { Json::Object(items) }
        }
        None => Json::Word(std::iter::from_fn(|| rest.next_if(|c| !",]}".contains(*c))).collect()),
    }
}

fn parse_text(rest: &mut Rest) -> String {
    std::iter::from_fn(|| match rest.next()? {
        '"' => None,
        '\\' => match rest.next()? {
            'u' => char::from_u32(u32::from_str_radix(&rest.take(4).collect::<String>(), 16).ok()?),
            letter => Some("bfnrt".find(letter).map_or(letter, |i| b"\x08\x0c\n\r\t"[i] as char)),
        },
        other => Some(other),
    })
    .collect()
}

/// A type that a function can take. A reference is to a value that is never freed.
#[diagnostic::on_unimplemented(message = "no argument of the type `{Self}` can be made from JSON")]
pub trait Argument: Sized {
    fn read(given: &Json) -> Option<Self>;
}

/// A type that a function can return.
#[diagnostic::on_unimplemented(message = "a result of the type `{Self}` cannot be written as JSON")]
pub trait Plain {
    fn write(&self, out: &mut String);
}

/// The answer, if the call ends in another way than with a value or a panic.
struct Early(String);

fn end_early(answer: String) -> ! {
    panic::resume_unwind(Box::new(Early(answer)))
}

fn unfit(why: &str) -> String {
    format!("{{\"unfit\":{}}}", json(&format!("the arguments do not fit: {why}")))
}

fn raised(name: &str, message: &str) -> String {
    format!("{{\"raised\":[\"{name}\"],\"message\":{}}}", json(&message))
}

fn json(value: &impl Plain) -> String {
    let mut out = String::new();
    value.write(&mut out);
    out
}

pub fn argument<T: Argument>(given: &Json) -> T {
    T::read(given).unwrap_or_else(|| end_early(unfit(&format!("one is no {}", std::any::type_name::<T>()))))
}

pub fn answer(result: impl Plain) -> String {
    format!("{{\"value\":{}}}", json(&result))
}

pub fn serve(parameters: usize, call: fn(&[Json]) -> String) {
    // SAFETY: the gate has opened both descriptors for this harness alone.
    let (calls, mut answers) = unsafe { (File::from_raw_fd(3), File::from_raw_fd(4)) };
    for line in BufReader::new(calls).lines().map_while(Result::ok) {
        let Json::List(given) = parse(&mut line.chars().peekable()) else { return };
        let said = if given.len() == parameters {
            panic::catch_unwind(AssertUnwindSafe(|| call(&given))).unwrap_or_else(|cause| match cause.downcast::<Early>() {
                Ok(early) => early.0,
                Err(cause) => raised("panic", cause.downcast_ref::<String>().map(String::as_str).or(cause.downcast_ref().copied()).unwrap_or("")),
            })
        } else {
            unfit(&format!("the function takes {parameters}, and was given {}", given.len()))
        };
        if answers.write_all((said + "\n").as_bytes()).is_err() {
            return;
        }
    }
}

macro_rules! words {
    ($($kind:ty)*) => {$(
        impl Argument for $kind {
            fn read(given: &Json) -> Option<Self> {
                if let Json::Word(word) = given { word.strip_suffix(".0").unwrap_or(word).parse().ok() } else { None }
            }
        }
        impl Plain for $kind {
            fn write(&self, out: &mut String) {
                match format!("{self:?}").to_lowercase() {
                    word if word.ends_with("inf") || word == "nan" => out.push_str(&format!("{{\"$float\":\"{word}\"}}")),
                    word => out.push_str(&word),
                }
            }
        }
    )*};
}
words!(bool i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize f32 f64);

macro_rules! arguments {
    ($([$($generics:tt)*] $kind:ty, $given:pat => $made:expr;)*) => {$(
        impl<$($generics)*> Argument for $kind {
            fn read(given: &Json) -> Option<Self> {
                #[allow(unreachable_patterns)]
                match given { $given => $made, _ => None }
            }
        }
    )*};
}
arguments! {
    [] String, Json::Text(text) => Some(text.clone());
    [] &str, Json::Text(text) => Some(text.clone().leak());
    [] char, Json::Text(text) => text.parse().ok();
    [T: Argument] Option<T>, any => if matches!(any, Json::Word(word) if word == "null") { Some(None) } else { T::read(any).map(Some) };
    [T: Argument] Box<T>, any => T::read(any).map(Box::new);
    [T: Argument] &T, any => Some(Box::leak(Box::read(any)?));
    [T: Argument] &mut T, any => Some(Box::leak(Box::read(any)?));
    [T: Argument] &[T], any => Some(Vec::read(any)?.leak());
    [T: Argument] &mut [T], any => Some(Vec::read(any)?.leak());
    [T: Argument, const N: usize] [T; N], any => Vec::read(any)?.try_into().ok();
    [T: Argument] Vec<T>, Json::List(items) => items.iter().map(T::read).collect();
    [T: Argument] VecDeque<T>, Json::List(items) => items.iter().map(T::read).collect();
    [T: Argument + Eq + Hash] HashSet<T>, Json::List(items) => items.iter().map(T::read).collect();
    [T: Argument + Ord] BTreeSet<T>, Json::List(items) => items.iter().map(T::read).collect();
    [K: Argument + Eq + Hash, V: Argument] HashMap<K, V>, Json::Object(parts) => parts.chunks(2).map(member).collect();
    [K: Argument + Ord, V: Argument] BTreeMap<K, V>, Json::Object(parts) => parts.chunks(2).map(member).collect();
}

/// A key that is a number comes as a string.
fn member<K: Argument, V: Argument>(pair: &[Json]) -> Option<(K, V)> {
    let Json::Text(name) = &pair[0] else { return None };
    Some((K::read(&pair[0]).or_else(|| K::read(&Json::Word(name.clone())))?, V::read(&pair[1])?))
}

impl Plain for str {
    fn write(&self, out: &mut String) {
        out.push('"');
        for c in self.chars() {
            let _ = if c < ' ' || c == '"' || c == '\\' { write!(out, "\\u{:04x}", c as u32) } else { out.write_char(c) };
        }
        out.push('"');
    }
}

fn write_all(open: &str, items: impl IntoIterator<Item = impl Plain>, close: &str, out: &mut String) {
    out.push_str(open);
    for (i, item) in items.into_iter().enumerate() {
        out.push_str(if i > 0 { "," } else { "" });
        item.write(out);
    }
    out.push_str(close);
}

macro_rules! results {
    ($([$($generics:tt)*] $kind:ty, |$value:pat_param, $out:ident| $written:expr;)*) => {$(
        impl<$($generics)*> Plain for $kind {
            fn write(&self, $out: &mut String) {
                let $value = self;
                $written
            }
        }
    )*};
}
results! {
    [] (), |_, out| out.push_str("null");
    [] String, |text, out| text.as_str().write(out);
    [] char, |c, out| c.to_string().write(out);
    [T: Plain + ?Sized] &T, |inner, out| T::write(inner, out);
    [T: Plain + ?Sized] &mut T, |inner, out| T::write(inner, out);
    [T: Plain + ?Sized] Box<T>, |inner, out| T::write(inner, out);
    [T: Plain] Option<T>, |maybe, out| match maybe { Some(inner) => inner.write(out), None => ().write(out) };
    [T: Plain, E: Debug] Result<T, E>, |result, out| match result { Ok(inner) => inner.write(out), Err(why) => end_early(raised("Err", &format!("{why:?}"))) };
    [T: Plain] [T], |items, out| write_all("[", items, "]", out);
    [T: Plain, const N: usize] [T; N], |items, out| write_all("[", items, "]", out);
    [T: Plain] Vec<T>, |items, out| write_all("[", items, "]", out);
    [T: Plain] VecDeque<T>, |items, out| write_all("[", items, "]", out);
    [T: Plain] HashSet<T>, |items, out| write_all("{\"$set\":[", items, "]}", out);
    [T: Plain] BTreeSet<T>, |items, out| write_all("{\"$set\":[", items, "]}", out);
    [K: Plain, V: Plain] HashMap<K, V>, |map, out| write_all("{\"$dict\":[", map.iter().map(|(k, v)| [k as &dyn Plain, v]), "]}", out);
    [K: Plain, V: Plain] BTreeMap<K, V>, |map, out| write_all("{\"$dict\":[", map.iter().map(|(k, v)| [k as &dyn Plain, v]), "]}", out);
}

macro_rules! tuples {
    ($(($($kind:ident $item:ident)*))*) => {$(
        impl<$($kind: Argument),*> Argument for ($($kind,)*) {
            fn read(given: &Json) -> Option<Self> {
                let Json::List(items) = given else { return None };
                let [$($item),*] = items.as_slice() else { return None };
                Some(($($kind::read($item)?,)*))
            }
        }
        impl<$($kind: Plain),*> Plain for ($($kind,)*) {
            fn write(&self, out: &mut String) {
                let ($($item,)*) = self;
                write_all("{\"$tuple\":[", [$($item as &dyn Plain),*], "]}", out)
            }
        }
    )*};
}
tuples!((A a) (A a B b) (A a B b C c) (A a B b C c D d) (A a B b C c D d E e) (A a B b C c D d E e F f));
