package cbuild

import (
	"cmp"
	"debug/dwarf"
	"debug/elf"
	"encoding/binary"
	"fmt"
	"path/filepath"
	"slices"
)

// debugInfo is what traces need of an object's DWARF. Addresses are offsets in the object.
type debugInfo struct {
	data      *dwarf.Data
	lines     []line // by address
	variables []variable
	functions []function              // by address
	externals map[string]*dwarf.Entry // the definitions of the variables that files share
}

type function struct {
	start, end uint64
	name       string
}

// A line covers the code from its address to the next line's.
type line struct {
	address uint64
	place   string // empty in a gap
	column  int
}

type variable struct {
	address uint64
	name    string
	typ     dwarf.Offset
}

// Line returns "path:line" for the instruction at an address, or "".
func (o *Object) Line(address uint64) string { return o.row(address).place }

func (o *Object) row(address uint64) line {
	lines := o.debugInfo().lines
	after, _ := slices.BinarySearchFunc(lines, address+1, func(l line, a uint64) int { return cmp.Compare(l.address, a) })
	if after == 0 {
		return line{}
	}
	return lines[after-1]
}

// Function returns the name of the function whose code includes an address, or "".
func (o *Object) Function(address uint64) string {
	functions := o.debugInfo().functions
	after, _ := slices.BinarySearchFunc(functions, address+1, func(f function, a uint64) int { return cmp.Compare(f.start, a) })
	if after == 0 || address >= functions[after-1].end {
		return ""
	}
	return functions[after-1].name
}

// Variable names the size bytes of static storage at an address as the source
// would, as in "accounts[2].lock". It returns "" if no variable lies there.
func (o *Object) Variable(address uint64, size int) string {
	info := o.debugInfo()
	for _, v := range info.variables {
		if address < v.address {
			continue
		}
		if typ, err := info.data.Type(v.typ); err == nil && int64(address-v.address) < typ.Size() {
			return v.name + selector(typ, int64(address-v.address), int64(size))
		}
	}
	return ""
}

// selector returns the indices and fields that lead to size bytes at an offset in a type.
func selector(typ dwarf.Type, offset, size int64) string {
	switch typ := typ.(type) {
	case *dwarf.TypedefType:
		return selector(typ.Type, offset, size)
	case *dwarf.QualType:
		return selector(typ.Type, offset, size)
	case *dwarf.ArrayType:
		if stride := typ.Type.Size(); stride >= size && stride > 0 {
			return fmt.Sprintf("[%d]%s", offset/stride, selector(typ.Type, offset%stride, size))
		}
	case *dwarf.StructType:
		if offset == 0 && typ.Size() == size {
			return ""
		}
		for _, field := range typ.Field {
			if inner := offset - field.ByteOffset; inner >= 0 && inner+size <= field.Type.Size() {
				if field.Name == "" {
					return selector(field.Type, inner, size)
				}
				return "." + field.Name + selector(field.Type, inner, size)
			}
		}
	}
	if offset != 0 {
		return fmt.Sprintf("+%d", offset)
	}
	return ""
}

// debugInfo reads the object on first use. What cannot be read stays nameless.
func (o *Object) debugInfo() *debugInfo {
	o.debugOnce.Do(func() {
		file, err := elf.Open(o.Path)
		if err != nil {
			return
		}
		defer file.Close()
		if o.debug.data, err = file.DWARF(); err == nil {
			o.debug.read()
		}
	})
	return &o.debug
}

func (info *debugInfo) read() {
	info.externals = map[string]*dwarf.Entry{}
	entries := info.data.Reader()
	for entry, _ := entries.Next(); entry != nil; entry, _ = entries.Next() {
		switch entry.Tag {
		case dwarf.TagCompileUnit:
			info.readLines(entry)
		case dwarf.TagVariable:
			info.readVariable(entry)
		case dwarf.TagSubprogram:
			ranges, _ := info.data.Ranges(entry)
			for _, r := range ranges {
				name, _ := info.attribute(entry, dwarf.AttrName).(string)
				info.functions = append(info.functions, function{r[0], r[1], name})
			}
		}
	}
	slices.SortFunc(info.functions, func(a, b function) int { return cmp.Compare(a.start, b.start) })
	// Where one unit ends and the next begins, the gap must sort first.
	slices.SortStableFunc(info.lines, func(a, b line) int {
		return cmp.Or(cmp.Compare(a.address, b.address), cmp.Compare(min(len(a.place), 1), min(len(b.place), 1)))
	})
}

func (info *debugInfo) readLines(unit *dwarf.Entry) {
	dir, _ := unit.Val(dwarf.AttrCompDir).(string)
	rows, _ := info.data.LineReader(unit)
	for row := (dwarf.LineEntry{}); rows != nil && rows.Next(&row) == nil; {
		l := line{address: row.Address, column: row.Column}
		if !row.EndSequence && row.File != nil {
			l.place = fmt.Sprintf("%s:%d", pathOf(row.File, dir), row.Line)
		}
		info.lines = append(info.lines, l)
	}
}

func pathOf(file *dwarf.LineFile, dir string) string {
	if filepath.IsAbs(file.Name) {
		return file.Name
	}
	return filepath.Join(dir, file.Name)
}

func (info *debugInfo) readVariable(entry *dwarf.Entry) {
	location, _ := entry.Val(dwarf.AttrLocation).([]byte)
	name, _ := info.attribute(entry, dwarf.AttrName).(string)
	if location != nil && info.attribute(entry, dwarf.AttrExternal) != nil {
		info.externals[name] = entry
	}
	if len(location) != 9 || location[0] != opAddress {
		return
	}
	if typ, ok := info.attribute(entry, dwarf.AttrType).(dwarf.Offset); ok && name != "" {
		info.variables = append(info.variables, variable{binary.LittleEndian.Uint64(location[1:]), name, typ})
	}
}

// attribute looks in an entry, and then in the extern declaration that it completes.
func (info *debugInfo) attribute(entry *dwarf.Entry, attr dwarf.Attr) any {
	declaration, ok := entry.Val(dwarf.AttrSpecification).(dwarf.Offset)
	if value := entry.Val(attr); value != nil || !ok {
		return value
	}
	entries := info.data.Reader()
	entries.Seek(declaration)
	if declared, _ := entries.Next(); declared != nil {
		return declared.Val(attr)
	}
	return nil
}
