//go:build go1.24

// Package harness calls a submitted function for each line on descriptor 3, and answers on descriptor 4, as the package
// run/check describes. This one file is copied into the submission's module, whatever version of Go that names.
package harness

import (
	"bufio"
	"encoding/json"
	"fmt"
	"math"
	"math/big"
	"os"
	"reflect"
	"runtime/debug"
	"strconv"
	"strings"
	"unicode/utf8"
	"unsafe"
)

type object = map[string]any

// unfit is what a conversion panics with.
type unfit string

// Serve never returns. function gives the function for one call.
func Serve(function func() any) {
	calls, answers := json.NewDecoder(bufio.NewReader(os.NewFile(3, "calls"))), json.NewEncoder(os.NewFile(4, "answers"))
	calls.UseNumber()
	for {
		var given []any
		if calls.Decode(&given) != nil || answers.Encode(answer(reflect.ValueOf(function()), given)) != nil {
			os.Exit(0)
		}
	}
}

func answer(function reflect.Value, given []any) (said object) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case unfit:
			said = object{"unfit": cause}
		default:
			fmt.Fprintf(os.Stderr, "panic: %v\n\n%s\n", cause, debug.Stack())
			said = object{"raised": []string{"panic"}, "message": fmt.Sprint(cause)}
		}
	}()
	signature, call := function.Type(), function.Call
	if last := signature.NumIn() - 1; signature.IsVariadic() && len(given) >= last {
		if _, isList := append(given, nil)[last].([]any); !isList || len(given) > last+1 {
			given = append(given[:last:last], given[last:])
		}
		call = function.CallSlice
	}
	if len(given) != signature.NumIn() {
		panic(unfit(fmt.Sprintf("the arguments do not fit: the function takes %d, and was given %d", signature.NumIn(), len(given))))
	}
	arguments := make([]reflect.Value, len(given))
	for i := range given {
		arguments[i] = convert(given[i], signature.In(i))
	}
	return resultOf(call(arguments))
}

// resultOf takes a last result of the type error for an exception, and several others for a tuple.
func resultOf(results []reflect.Value) object {
	if last := len(results) - 1; last >= 0 && results[last].Type() == reflect.TypeFor[error]() {
		if err, failed := results[last].Interface().(error); failed {
			return object{"raised": []string{"error"}, "message": err.Error()}
		}
		results = results[:last]
	}
	var values []any
	for _, result := range results {
		values = append(values, plain(result, 0))
	}
	if len(values) > 1 {
		return object{"value": object{"$tuple": values}}
	}
	return object{"value": append(values, nil)[0]}
}

func convert(given any, to reflect.Type) reflect.Value {
	made := reflect.New(to).Elem()
	if !fill(made, given) {
		panic(unfit(fmt.Sprintf("the arguments do not fit: %.80v is no %s", fmt.Sprint(given), to)))
	}
	return made
}

func fill(made reflect.Value, given any) (fits bool) {
	switch kind := made.Kind(); {
	case given == nil:
		return kind == reflect.Pointer || kind == reflect.Slice || kind == reflect.Map || kind == reflect.Interface
	case made.Type() == reflect.TypeFor[big.Int]():
		_, fits = made.Addr().Interface().(*big.Int).SetString(fmt.Sprint(given), 10)
		return fits
	case kind == reflect.Pointer:
		made.Set(convert(given, made.Type().Elem()).Addr())
		return true
	case kind == reflect.Interface && made.NumMethod() == 0:
		made.Set(convert(given, usualType(given)))
		return true
	}
	switch given := given.(type) {
	case json.Number:
		return fillNumber(made, string(given))
	case string:
		return fillText(made, given)
	case []any:
		return fillList(made, given)
	case object:
		return fillObject(made, given)
	}
	if fits = made.Kind() == reflect.Bool; fits {
		made.SetBool(given == true)
	}
	return fits
}

func usualType(given any) reflect.Type {
	number, isNumber := given.(json.Number)
	if _, err := number.Int64(); err == nil {
		return reflect.TypeFor[int]()
	} else if isNumber {
		return reflect.TypeFor[float64]()
	}
	return reflect.TypeOf(given)
}

func fillNumber(made reflect.Value, text string) bool {
	switch whole := strings.TrimSuffix(text, ".0"); {
	case made.CanInt():
		n, err := strconv.ParseInt(whole, 10, made.Type().Bits())
		made.SetInt(n)
		return err == nil
	case made.CanUint():
		n, err := strconv.ParseUint(whole, 10, made.Type().Bits())
		made.SetUint(n)
		return err == nil
	case made.CanFloat():
		n, err := strconv.ParseFloat(text, 64)
		made.SetFloat(n)
		return err == nil || math.IsInf(n, 0)
	}
	return false
}

// fillText also takes a string for a byte, a rune, or a slice of either.
func fillText(made reflect.Value, text string) bool {
	if character, size := utf8.DecodeRuneInString(text); size > 0 && size == len(text) && (made.Kind() == reflect.Uint8 || made.Kind() == reflect.Int32) {
		return fillNumber(made, strconv.Itoa(int(character)))
	}
	if !reflect.ValueOf(text).CanConvert(made.Type()) {
		return false
	}
	made.Set(reflect.ValueOf(text).Convert(made.Type()))
	return true
}

func fillList(made reflect.Value, items []any) bool {
	if made.Kind() == reflect.Slice {
		made.Set(reflect.MakeSlice(made.Type(), len(items), len(items)))
	} else if made.Kind() != reflect.Array || made.Len() != len(items) {
		return false
	}
	for i, item := range items {
		if !fill(made.Index(i), item) {
			return false
		}
	}
	return true
}

func fillObject(made reflect.Value, members object) bool {
	switch made.Kind() {
	case reflect.Map:
		made.Set(reflect.MakeMap(made.Type()))
		for name, member := range members {
			key := reflect.New(made.Type().Key()).Elem()
			if !fillNumber(key, name) && !fill(key, name) {
				return false
			}
			made.SetMapIndex(key, convert(member, made.Type().Elem()))
		}
		return true
	case reflect.Struct:
		for name, member := range members {
			field, found := made.Type().FieldByNameFunc(func(own string) bool { return strings.EqualFold(own, name) })
			if !found || !fill(opened(made.FieldByIndex(field.Index)), member) {
				return false
			}
		}
		return true
	}
	return false
}

// opened lets a field be set and read, even if it is not exported.
func opened(field reflect.Value) reflect.Value {
	return reflect.NewAt(field.Type(), unsafe.Pointer(field.UnsafeAddr())).Elem()
}

// plain returns what encoding/json writes as the value. A nil slice or map is an empty one.
func plain(v reflect.Value, depth int) any {
	const deepest = 3000
	switch kind := v.Kind(); {
	case depth > deepest:
		panic(unfit("it returned a value that contains itself, or is nested too deeply"))
	case !v.IsValid():
		return nil
	case kind == reflect.Pointer || kind == reflect.Interface:
		return plain(v.Elem(), depth+1)
	case kind == reflect.Bool:
		return v.Bool()
	case kind == reflect.String:
		return v.String()
	case v.CanInt():
		return v.Int()
	case v.CanUint():
		return v.Uint()
	case v.CanFloat() && (math.IsInf(v.Float(), 0) || math.IsNaN(v.Float())):
		return object{"$float": strings.ToLower(strings.TrimPrefix(fmt.Sprint(v.Float()), "+"))}
	case v.CanFloat():
		text := strconv.FormatFloat(v.Float(), 'g', -1, v.Type().Bits())
		if !strings.ContainsAny(text, ".e") { // or it would be taken for an integer
			text += ".0"
		}
		return json.Number(text)
	}
	return plainParts(v, depth+1)
}

func plainParts(v reflect.Value, depth int) any {
	parts := []any{}
	switch v.Kind() {
	case reflect.Slice, reflect.Array:
		for i := range v.Len() {
			parts = append(parts, plain(v.Index(i), depth))
		}
		return parts
	case reflect.Map:
		for key, item := range v.Seq2() {
			parts = append(parts, []any{plain(key, depth), plain(item, depth)})
		}
	case reflect.Struct:
		copied := reflect.New(v.Type())
		copied.Elem().Set(v)
		if whole, is := copied.Interface().(*big.Int); is {
			return json.Number(whole.String())
		}
		for i := range v.NumField() {
			name, _, _ := strings.Cut(v.Type().Field(i).Tag.Get("json"), ",")
			if name == "" {
				name = v.Type().Field(i).Name
			}
			parts = append(parts, []any{name, plain(opened(copied.Elem().Field(i)), depth)})
		}
	default:
		panic(unfit(fmt.Sprintf("it returned a value of the type %s, which is not plain data", v.Type())))
	}
	return object{"$dict": parts}
}
