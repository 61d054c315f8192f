; What every compiled function is linked with. It is a Jinja template, which is given the names
; of `layout.py` and of `dice/stream.py`.

{% set lanes = AT_ONCE // 2 %}
{% set V = "<%d x i32>" % lanes %}

{% macro setting(name, address) %}
  %{{ name }}.at = getelementptr i64, ptr %memory, i64 {{ address }}
  %{{ name }} = load i64, ptr %{{ name }}.at
{% endmacro %}

{% macro in_all_lanes(name) %}
  %{{ name }}.low = trunc i64 %{{ name }} to i32
  %{{ name }}.one = insertelement {{ V }} poison, i32 %{{ name }}.low, i64 0
  %{{ name }}.all = shufflevector {{ V }} %{{ name }}.one, {{ V }} poison, {{ V }} zeroinitializer
{% endmacro %}

; Makes %count words from the place %to on. Trials from %trial on take turns with 2 ** %bits pairs of
; rolls each. %address is the second word of the first pair's counter.
define internal void @words(ptr %memory, i64 %to, i64 %count, i64 %trial, i64 %address, i64 %bits)
    noinline nounwind "prefer-vector-width"="512" {
entry:
  {{ setting("k0", KEY_0) }}
  {{ setting("k1", KEY_1) }}
  %both = xor i64 %k0, %k1
  %k2 = xor i64 %both, {{ 0x1BD11BDA }}
  %pairs = shl i64 1, %bits
  %mask = sub i64 %pairs, 1
  {% for name in ("k0", "k1", "k2", "trial", "address", "bits", "mask") %}
    {{ in_all_lanes(name) }}
  {% endfor %}
  %words = getelementptr i64, ptr %memory, i64 {{ WORDS }}
  %start = getelementptr i32, ptr %words, i64 %to
  br label %vector
vector:
  %done = phi i64 [0, %entry], [%more, %vector]
  %lane = phi {{ V }} [<i32 {{ range(lanes) | join(", i32 ") }}>, %entry], [%next, %vector]
  %later = lshr {{ V }} %lane, %bits.all
  %pair = and {{ V }} %lane, %mask.all
  %further = shl {{ V }} %pair, splat (i32 {{ PAIR_SHIFT }})
  %a.in0 = add {{ V }} %trial.all, %later
  %b.in0 = add {{ V }} %address.all, %further
  {% for block in range(6) %}
    {% set n = 5 * block %}
    %key{{ n }} = add {{ V }} %k{{ (block + 1) % 3 }}.all, splat (i32 {{ block }})
    %a.in{{ n + 1 }} = add {{ V }} %a.in{{ n }}, %k{{ block % 3 }}.all
    %b.in{{ n + 1 }} = add {{ V }} %b.in{{ n }}, %key{{ n }}
    {% for turn in ((13, 15, 26, 6), (17, 29, 16, 24))[block % 2] if block < 5 %}
      {% set r = n + loop.index %}
      %a.in{{ r + 1 }} = add {{ V }} %a.in{{ r }}, %b.in{{ r }}
      %turned{{ r }} = call {{ V }} @llvm.fshl.v{{ lanes }}i32(
          {{ V }} %b.in{{ r }}, {{ V }} %b.in{{ r }}, {{ V }} splat (i32 {{ turn }}))
      %b.in{{ r + 1 }} = xor {{ V }} %turned{{ r }}, %a.in{{ r + 1 }}
    {% endfor %}
  {% endfor %}
  %in_order = shufflevector {{ V }} %a.in26, {{ V }} %b.in26, <{{ AT_ONCE }} x i32> <
      {%- for n in range(lanes) %}{{ ", " if n }}i32 {{ n }}, i32 {{ lanes + n }}{% endfor %}>
  %place = getelementptr i32, ptr %start, i64 %done
  store <{{ AT_ONCE }} x i32> %in_order, ptr %place, align 4
  %next = add {{ V }} %lane, splat (i32 {{ lanes }})
  %more = add i64 %done, {{ AT_ONCE }}
  %goes_on = icmp ult i64 %more, %count
  br i1 %goes_on, label %vector, label %end
end:
  ret void
}

; For each number of sides, how many combinations of faces a word stands for.
@spans = internal constant [{{ spans | length }} x i32] [i32 {{ spans | join(", i32 ") }}]

; The face of one die, counting from 0. A word whose rest is not below the span is never rejected.
define internal i64 @face(ptr %memory, i64 %word, i64 %sides, i64 %trial, i64 %roll) alwaysinline {
entry:
  %is_listed = icmp ult i64 %sides, {{ spans | length }}
  %row = select i1 %is_listed, i64 %sides, i64 0
  %listed.at = getelementptr i32, ptr @spans, i64 %row
  %listed = load i32, ptr %listed.at
  %sides.low = trunc i64 %sides to i32
  %span = select i1 %is_listed, i32 %listed, i32 %sides.low
  %word.low = trunc i64 %word to i32
  %rest = mul i32 %word.low, %span
  %is_safe = icmp uge i32 %rest, %span
  br i1 %is_safe, label %deal, label %doubt, !prof !0
doubt:
  %other = call preserve_mostcc i32 @accepted(ptr %memory, i32 %word.low, i32 %span, i64 %trial, i64 %roll)
  br label %deal
deal:
  %used = phi i32 [%word.low, %entry], [%other, %doubt]
  %wide = zext i32 %used to i64
  %product = mul i64 %wide, %sides
  %face = lshr i64 %product, 32
  ret i64 %face
}

; The first word of a roll that is not rejected.
define internal preserve_mostcc i32 @accepted(ptr %memory, i32 %first, i32 %span, i64 %trial, i64 %roll)
    noinline cold nounwind {
entry:
  %beyond = sub i32 0, %span
  %floor = urem i32 %beyond, %span
  %pair = lshr i64 %roll, 1
  %start = shl i64 %pair, {{ PAIR_SHIFT }}
  %half = and i64 %roll, 1
  %retried = getelementptr i32, ptr %memory, i64 {{ 2 * WORDS + RETRY }}
  %new.at = getelementptr i32, ptr %retried, i64 %half
  br label %test
test:
  %word = phi i32 [%first, %entry], [%new, %retry]
  %address = phi i64 [%start, %entry], [%next, %retry]
  %rest = mul i32 %word, %span
  %is_rejected = icmp ult i32 %rest, %floor
  br i1 %is_rejected, label %retry, label %end
retry:
  %next = add i64 %address, 1
  call void @words(ptr %memory, i64 {{ RETRY }}, i64 {{ AT_ONCE }}, i64 %trial, i64 %next, i64 0)
  %new = load i32, ptr %new.at
  br label %test
end:
  ret i32 %word
}

; Puts back what was there before the trial, and what it may have changed.
define internal void @put_back(ptr %memory) nounwind {
  {{ setting("start", SHUFFLED) }}
  {{ setting("end", ARENA) }}
  %size = sub i64 %end, %start
  %bytes = shl i64 %size, 3
  %to = getelementptr i64, ptr %memory, i64 %start
  %from = getelementptr i64, ptr %memory, i64 {{ BACKUP }}
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 %bytes, i1 false)
  ret void
}

; LLVM must not work these out in ways of its own.
declare double @pow(double, double) nobuiltin nounwind memory(none)
{% for name in ("exp", "log", "log1p", "sin", "cos") %}
declare double @{{ name }}(double) nobuiltin nounwind memory(none)
{% endfor %}

!0 = !{!"branch_weights", i32 100000, i32 1}
!1 = !{!"the roles of memory"}
!2 = !{}
