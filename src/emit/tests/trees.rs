//! Hand-built programs, each with what it prints.

use crate::ir::{
    BinaryOp::*,
    Scalar::*,
    StmtKind::{Allocate, Assign, Call, Construct, Deallocate, Fill, Observe},
    *,
};

/// A program in the making.
pub(super) struct Tree(pub Program);

pub(super) fn int(value: i64) -> Expr {
    Expr::int(value)
}

pub(super) fn at(var: impl Into<Path>, subscripts: &[Expr]) -> Path {
    var.into().then(Step::Select(subscripts.iter().cloned().map(Subscript::At).collect()))
}

pub(super) fn range(var: impl Into<Path>, first: i64, count: i64, stride: i64) -> Path {
    var.into().then(Step::Select(vec![Subscript::range(int(first), int(count), stride)]))
}

fn checksum(numbers: impl IntoIterator<Item = i64>) -> i64 {
    numbers.into_iter().fold(0, |h, number| (h * Digest::MULTIPLIER + number) % Digest::MODULUS)
}

impl Tree {
    pub(super) fn new(dialect: Dialect, entry: EntryPoint) -> Self {
        Self(Program::new(dialect, entry))
    }

    fn is_fortran(&self) -> bool {
        self.0.dialect.language() == Language::Fortran
    }

    /// The first subscript of an array.
    pub(super) fn origin(&self) -> i64 {
        self.is_fortran().into()
    }

    pub(super) fn var(&mut self, name: &str, ty: Type, scope: Scope) -> VarId {
        self.0.add_var(Variable::new(name, ty, scope))
    }

    pub(super) fn scalar(&mut self, name: &str, ty: Scalar) -> VarId {
        self.var(name, Type::Scalar(ty), Scope::Entry)
    }

    pub(super) fn array_of(&mut self, element: Type, extents: &[i64]) -> Type {
        let lower = self.origin();
        let dims = extents.iter().map(|n| Dim { lower, extent: Extent::Size(self.0.add_size(*n)) }).collect();
        Type::Array { element: Box::new(element), dims }
    }

    pub(super) fn array(&mut self, name: &str, element: Scalar, extents: &[i64]) -> VarId {
        let ty = self.array_of(Type::Scalar(element), extents);
        self.var(name, ty, Scope::Entry)
    }

    fn dynamic(&self, element: Scalar) -> Type {
        let kind = if self.is_fortran() { Indirection::Allocatable } else { Indirection::Pointer };
        Type::Reference { kind, target: Box::new(Type::Scalar(element)), rank: 1 }
    }

    pub(super) fn block(&mut self, kinds: impl IntoIterator<Item = StmtKind>) -> Block {
        kinds.into_iter().map(|kind| self.0.stmt(kind)).collect()
    }

    pub(super) fn repeat(
        &mut self,
        counter: VarId,
        first: Expr,
        last: Expr,
        body: Vec<StmtKind>,
    ) -> StmtKind {
        let body = self.block(body);
        StmtKind::Loop(Loop { counter, first, last, step: 1, form: LoopForm::Plain, body })
    }

    pub(super) fn construct(
        &mut self,
        leaves: &[Leaf],
        clauses: Vec<Clause>,
        body: Vec<StmtKind>,
    ) -> StmtKind {
        Construct { directive: Directive::new(leaves, clauses), body: self.block(body) }
    }

    /// A single-threaded compute region that copies `items` both ways.
    fn region(&mut self, items: Vec<Path>, body: Vec<StmtKind>) -> StmtKind {
        match self.0.dialect.model() {
            Model::OpenMp => {
                self.construct(&[Leaf::Target], vec![Clause::list(ListKind::MapTofrom, items)], body)
            }
            Model::OpenAcc => {
                self.construct(&[Leaf::AccSerial], vec![Clause::list(ListKind::Copy, items)], body)
            }
        }
    }

    pub(super) fn finish(mut self, body: Vec<StmtKind>) -> Program {
        self.0.body = self.block(body);
        self.0
    }
}

pub(super) fn observe(path: impl Into<Path>, digest: Digest) -> StmtKind {
    Observe { path: path.into(), digest }
}

pub(super) fn assign(target: impl Into<Path>, value: Expr) -> StmtKind {
    Assign { target: target.into(), value }
}

pub(super) fn fill(target: impl Into<Path>, start: i64, period: i64) -> StmtKind {
    Fill { target: target.into(), start, period, spacing: crate::ir::Spacing::UNIT }
}

/// One combined loop construct over 64 elements.
pub(super) fn kernel(dialect: Dialect, entry: EntryPoint) -> (Program, String) {
    let mut t = Tree::new(dialect, entry);
    let (a, i) = (t.array("a", I32, &[64]), t.var("i", Type::Scalar(I32), Scope::Counter));
    t.scalar("unused", F64);
    let (origin, size) = (t.origin(), Expr::Size(SizeId(0)));
    let step =
        assign(at(a, &[Expr::read(i)]), Expr::binary(Mul, Expr::Read(at(a, &[Expr::read(i)])), int(-2)));
    let each = t.repeat(i, int(origin), size.plus(origin - 1), vec![step]);
    let (leaves, kind): (&[_], _) = match dialect.model() {
        Model::OpenMp => (&[Leaf::Target, Leaf::Teams, Leaf::Distribute], ListKind::MapTofrom),
        Model::OpenAcc => (&[Leaf::AccParallel, Leaf::AccLoop], ListKind::Copy),
    };
    let region = t.construct(leaves, vec![Clause::list(kind, [range(a, origin, 64, 1)])], vec![each]);
    (t.finish(vec![fill(a, 5, 1), region, observe(a, Digest::Sum)]), "a -640\n".into())
}

/// Fills and digests of every type and shape.
pub(super) fn digests(dialect: Dialect) -> (Program, String) {
    let mut t = Tree::new(dialect, EntryPoint::Procedure);
    let (mut body, mut expected) = (Vec::new(), String::new());
    let types = [I8, I16, I32, I64, U8, U32, U64, F32, F64, C32, C64, Logical, Char];
    let shapes: [&[i64]; 4] = [&[300], &[3, 5], &[7, 6, 11], &[9]];
    for (number, ty) in types.into_iter().enumerate() {
        if ty.is_c_only() && t.is_fortran() {
            continue;
        }
        let (name, shape) = (format!("a{number}"), shapes[number % 4]);
        let start = if ty == Char || ty.is_unsigned() { 97 } else { -9 };
        let a = t.array(&name, ty, shape);
        let values = (0..shape.iter().product::<i64>()).map(|k| start + k % 13);
        let values: Vec<_> = values.map(|v| if ty == Logical { v.rem_euclid(2) } else { v }).collect();
        body.extend([fill(a, start, 13), observe(a, Digest::Checksum), observe(a, Digest::Sum)]);
        expected += &format!("{name} {}\n{name} {}\n", checksum(values.clone()), values.iter().sum::<i64>());
    }
    let fields = ["x", "y"].map(|name| Field { name: name.into(), ty: Type::Scalar(I32) }).into();
    let record = t.0.add_record(Record { name: "t".into(), fields, mapper: None, form: None });
    let records = t.array_of(Type::Record(record), &[900]);
    let (r, origin) = (t.var("r", records, Scope::Entry), t.origin());
    let every_third = range(r, origin + 1, 300, 3).then(Step::Member(1));
    body.extend([fill(every_third.clone(), 1, 1000), observe(every_third, Digest::Checksum)]);
    expected += &format!("r.y {}\n", checksum(1..=300));

    let p = t.var("p", t.dynamic(F64), Scope::Entry);
    let (n, lower) = (t.scalar("n", I32), -3 * origin);
    // Only Fortran allocates no elements.
    for count in [1 - origin, 100_000] {
        let all = if t.is_fortran() { p.into() } else { range(p, 0, count, 1) };
        let bounds = vec![Bounds { lower, extent: Expr::read(n) }];
        body.push(assign(n, Expr::Opaque(Box::new(int(count)))));
        body.extend([Allocate { target: p.into(), bounds }, fill(all.clone(), 2, 7)]);
        body.extend([observe(all, Digest::Checksum), Deallocate { target: p.into() }]);
        expected += &format!("p {}\n", checksum((0..count).map(|k| 2 + k % 7)));
    }
    (t.finish(body), expected)
}

/// Operators whose spelling or precedence differs between the languages, and atomic forms.
pub(super) fn operators(dialect: Dialect) -> (Program, String) {
    let mut t = Tree::new(dialect, EntryPoint::Procedure);
    let (x, s, z, v) = (t.scalar("x", I32), t.scalar("s", I64), t.scalar("z", C64), t.scalar("v", I32));
    let (b, un) = (Expr::binary, |op, e| Expr::Unary(op, Box::new(e)));
    let (read, to) = (|| Expr::read(x), |ty, e| Expr::Convert(ty, Box::new(e)));
    let choose = |c| Expr::Choose(Box::new([c, int(1), int(2)]));
    let long = (0..40).fold(read(), |sum, _| b(Add, sum, b(Mul, read(), read())));
    let cases = [
        (b(Sub, int(1), b(Sub, read(), un(UnaryOp::Negate, un(UnaryOp::Negate, read())))), 1),
        (b(Mul, read(), b(Div, int(20), read())), 14),
        (b(Rem, un(UnaryOp::Negate, read()), int(4)), -3),
        (b(Modulo, un(UnaryOp::Negate, read()), int(4)), 1),
        (b(Max, b(Min, read(), int(-1)), un(UnaryOp::Abs, b(Sub, int(2), read()))), 5),
        (b(Add, b(BitAnd, b(ShiftLeft, read(), int(2)), un(UnaryOp::Complement, int(4))), read()), 31),
        (
            choose(b(
                And,
                b(Or, b(Less, int(0), read()), b(Equal, read(), int(0))),
                Expr::Literal(Logical, 0),
            )),
            2,
        ),
        (choose(b(Eqv, un(UnaryOp::Not, b(Less, read(), int(0))), b(LessEqual, read(), int(7)))), 1),
        (to(I32, b(Min, Expr::Literal(I8, -3), to(I8, read()))), -3),
        (to(I32, to(Char, b(Add, read(), int(90)))), 97),
        (long, 7 + 40 * 49),
    ];
    let (mut body, mut expected) = (vec![assign(x, int(7))], String::new());
    for (value, result) in cases {
        if matches!(value, Expr::Binary(Modulo, ..)) && !t.is_fortran() {
            continue;
        }
        body.extend([assign(s, to(I64, value)), observe(s, Digest::Sum)]);
        expected += &format!("s {result}\n");
    }
    let complex = un(UnaryOp::Conjugate, b(Complex, to(F64, read()), Expr::Literal(F64, -2)));
    let atomic = |operation| StmtKind::Atomic { operation, hints: Vec::new() };
    let (x, v) = (Path::from(x), Path::from(v));
    let inside = vec![
        assign(z, b(Mul, complex, Expr::Literal(C64, -3))),
        atomic(Atomic::Update {
            x: x.clone(),
            combiner: Combiner::Mul,
            value: b(Sub, to(I32, Expr::read(s)), int(1965)),
        }),
        atomic(Atomic::Capture {
            x: x.clone(),
            combiner: Combiner::Add,
            value: int(-4),
            v: v.clone(),
            before: true,
        }),
    ];
    body.push(assign(v.clone(), int(0)));
    body.push(t.region(vec![x.clone(), v.clone(), z.into()], inside));
    body.extend([z.into(), x, v].map(|path| observe(path, Digest::Sum)));
    (t.finish(body), expected + "z -63\nx 10\nv 14\n")
}

/// A global, a record with a dynamic member, and a device function in another file.
pub(super) fn procedures(dialect: Dialect) -> (Program, String) {
    let mut t = Tree::new(dialect, EntryPoint::Procedure);
    t.0.version = if dialect.model() == Model::OpenMp { Version::new(4, 5) } else { Version::new(2, 6) };
    let declared = Some(if dialect.model() == Model::OpenMp { ListKind::Enter } else { ListKind::Copyin });
    let table = t.array_of(Type::Scalar(I32), &[20]);
    let g = t.0.add_var(Variable { initial: Some(3), declared, ..Variable::new("g", table, Scope::Global) });
    let fields = vec![Field { name: "v".into(), ty: t.dynamic(I32) }];
    let record = t.0.add_record(Record { name: "t".into(), fields, mapper: None, form: None });
    let (r, s, origin) = (t.var("r", Type::Record(record), Scope::Entry), t.scalar("s", I32), t.origin());

    let passing = Passing { by_value: true, ..Passing::default() };
    let n = t.var("n", Type::Scalar(I32), Scope::Dummy(ProcId(0), passing));
    let y = t.var("y", Type::Scalar(I32), Scope::Local(ProcId(0)));
    let body = t.block([assign(y, Expr::binary(Mul, Expr::read(n), Expr::Read(at(g, &[int(19)]))))]);
    let (name, device, placement) = ("scale_by".into(), Some(Level::Seq), Placement::External);
    let f = t.0.add_procedure(Procedure {
        form: None,
        name,
        dummies: vec![n],
        result: Some(y),
        device,
        placement,
        file: 1,
        body,
    });

    let member = Path::from(r).then(Step::Member(0));
    let bounds = vec![Bounds { lower: origin, extent: int(4) }];
    let call = Call { procedure: f, arguments: vec![Argument::Value(int(5))], result: Some(s.into()) };
    let region = t.region(vec![s.into()], vec![call]);
    let all = range(member.clone(), origin, 4, 1);
    let body = vec![Allocate { target: member, bounds }, fill(all.clone(), 1, 9), assign(s, int(0)), region];
    (
        t.finish([body, vec![observe(s, Digest::Sum), observe(all, Digest::Sum)]].concat()),
        "s 15\nr.v 10\n".into(),
    )
}
