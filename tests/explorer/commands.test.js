// `explain`, the heap picture, and what the page holds, without a browser.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { dataOf, rootwalk } from './browser.js';

const cursor = 'tests/explorer/cursor.ll';

const assertRefused = (words, status, stderr) =>
  assert.throws(() => rootwalk(words), { status, stderr });

const mainThat = (body) => `declare void @rw_collect()
declare ptr addrspace(1) @rw_alloc(i64, i64)
declare i32 @puts(ptr)
declare void @nowhere()
@text = constant [5 x i8] c"more\\00"
define i32 @main() gc "statepoint-example" {\n${body}\n}`;

test('explain tells of liveness, base, slot, record and bytes', () => {
  const story = rootwalk(['explain', cursor, '--function=main', '--value=%cursor']).replace(
    /\n {4}/g,
    ' ',
  );
  assert.match(
    story,
    /%cursor is live across ♦3 \(@rw_collect, line 13\), because line 15 uses it/,
  );
  assert.match(story, /%cursor is derived from %array/);
  assert.match(story, /For ♦4, %cursor is at home in slot\d: no further store is counted/);
  const [, offset, byte] =
    /has %cursor in \[rsp\+(\d+)\], as derived .*: 03 00 08 00 07 00 00 00 (\w\w)/.exec(story);
  assert.equal(parseInt(byte, 16), Number(offset));
});

test('explain takes a name that a pass made, and lists near matches for a wrong one', () => {
  assert.match(rootwalk(['explain', cursor, '--value=cursor.relocated']), /^%cursor in @main/);
  assertRefused(['explain', cursor, '--value=cursr'], 1, /did you mean 'cursor'/);
  assertRefused(['explain', cursor, '--function=mian', '--value=cursor'], 1, /did you mean 'main'/);
  assertRefused(['explain', cursor], 2, /--value/);
});

test('the heap picture has a derived pointer at the same distance before and after', () => {
  const dot = rootwalk(['viz', cursor, '--stage=heap', '-o', '-', '--', 'one', 'two']);
  const addresses = (name) =>
    [...dot.matchAll(new RegExp(`%${name}<.*?(0x\\w+)`, 'g'))].map((match) => Number(match[1]));
  const [bases, cursors] = [addresses('array'), addresses('cursor')];
  assert.match(dot, /Collection 3 of 4 kept 2 of 2 objects/);
  assert.notEqual(bases[0], bases[1]);
  assert.deepEqual(cursors, [bases[0] + 24, bases[1] + 24]);
});

test('--collection picks the heap picture, and options that would do nothing are refused', () => {
  const heap = ['viz', cursor, '--stage=heap', '-o'];
  assert.match(rootwalk([...heap, '-', '--collection=2']), /Collection 2 of 4/);
  assertRefused([...heap, '-', '--collection=9'], 1, /no such collection.*after 4 collections/);
  assertRefused([...heap, 'a.html'], 2, /use --run/);
  assertRefused(['viz', cursor, '--run', '-o', '-'], 2, /--run needs an .html file/);
  assertRefused(['viz', cursor, '--collection=2', '-o', '-'], 2, /need --run/);
});

test('a long run is recorded in part, from the collection asked for', () => {
  const { run } = dataOf([
    'tests/programs/bintrees.ll',
    '--run',
    '--collection=40',
    '--stage=frame',
  ]);
  assert.equal(
    run.output,
    readFileSync(new URL('../programs/bintrees.out', import.meta.url), 'utf8'),
  );
  assert.deepEqual([run.collections[0].number, run.collections.length], [40, 30]);
  assert.ok(run.collection_count > 70);
  assert.ok(
    run.collections.every(({ objects, frames }) => objects.length <= 22 && frames.length <= 9),
  );
});

test('a program that cannot run, or that crashes, still gives a page', () => {
  const endingOf = (text) => dataOf(['-', '--run'], text).run.ending;
  assert.match(endingOf('define void @f() {\nret void\n}'), /not run: .*does not define @main/);
  assert.match(endingOf(mainThat('call void @nowhere()\nret i32 0')), /not run: .*nowhere/);
  assert.match(endingOf(mainThat('store volatile i8 0, ptr null\nret i32 0')), /status 8/);
});

test('a program that prints for ever is ended, and its first collection kept', () => {
  const body =
    'call void @rw_collect()\nbr label %loop\nloop:\ncall i32 @puts(ptr @text)\nbr label %loop';
  const { run } = dataOf(['-', '--run'], mainThat(body));
  assert.match(run.ending, /ended after 5 seconds/);
  assert.equal(run.collections.length, 1);
  assert.ok(run.output.startsWith('more\n') && run.is_output_cut);
  assert.ok(run.output.length < 20_000);
});

test('a late stale pointer is traced through a callee, and its collection is kept', () => {
  const { run } = dataOf(
    ['-', '--run', '--passes=none'],
    `define i32 @read(ptr addrspace(1) %p) {\n%v = load i32, ptr addrspace(1) %p\nret i32 %v\n}\n` +
      mainThat(`${'call void @rw_collect()\n'.repeat(40)}
        %object = call ptr addrspace(1) @rw_alloc(i64 0, i64 8)
        call void @rw_collect()
        %v = call i32 @read(ptr addrspace(1) %object)
        ret i32 %v`),
  );
  const [{ location }] = run.incidents[0].holders;
  assert.equal(location.name, '%object');
  assert.match(location.place, /^(r\w+|\[rsp\+\d+\])$/);
  assert.deepEqual([run.incidents[0].collection, run.collections.at(-1).number], [42, 42]);
});
