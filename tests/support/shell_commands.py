"""Shell commands that need what Lambda lacks, and what each must print. check-workspace and check-runtime run them."""

POOLS = """cat > pools.py <<'END'
import multiprocessing, os
from concurrent.futures import ProcessPoolExecutor

def count(total):
    for _ in range(500):
        with total.get_lock():
            total.value += 1

if __name__ == "__main__":
    for method in ("fork", "spawn"):
        context = multiprocessing.get_context(method)
        with context.Pool(2) as pool, ProcessPoolExecutor(2, context) as executor:
            print(sum(pool.map(abs, range(-9, 0))), sum(executor.map(abs, range(-9, 0))))
        total = context.Value("i")
        workers = [context.Process(target=count, args=(total,)) for _ in range(3)]
        [each.start() for each in workers], [each.join() for each in workers]
        print(total.value)
END
python pools.py; rm pools.py"""
SEMAPHORES = """python -m venv --without-pip /tmp/venv && /tmp/venv/bin/python - <<'END'
import multiprocessing

lock, recursive, queue = multiprocessing.Lock(), multiprocessing.RLock(), multiprocessing.Queue()
print(lock.acquire(), lock.acquire(False), lock.acquire(timeout=0.01))
lock.release()
try:
    lock.release()
except ValueError:
    print("refused")
print(recursive.acquire(), recursive.acquire(False))
for number in range(1000):
    queue.put(number)
print(sum(queue.get() for _ in range(1000)))
END"""

COMMANDS = {
    "diff <(echo a) <(echo b) | tail -1": "> b",
    "while read -r word; do echo $word$word; done < <(echo a)": "aa",
    "echo a > >(tr a b); wait $!": "b",
    "test -p <(true) && bash -c 'source <(echo echo nested)'": "nested",
    "echo a | cat /dev/stdin > /dev/stdout; echo b > /dev/stderr": "a\nb",
    POOLS: "45 45\n1500\n45 45\n1500",
    SEMAPHORES: "True False False\nrefused\nTrue True\n499500",
    "python -c 'import getpass; print(getpass.getuser())'": "dormouse",
    "echo -n Grüße | wc -m": "5",
    "TZ=Asia/Tokyo date -d @0 +%H:%M": "09:00",
    "python -c 'import zoneinfo; print(zoneinfo.ZoneInfo(\"Asia/Tokyo\"))'": "Asia/Tokyo",
    "python -c 'import ssl; print(len(ssl.create_default_context().get_ca_certs()) > 50)'": "True",
    "node -p 'child_process.execSync(\"echo $((6 * 7))\") + os.homedir()'": "42\n/tmp/workspace/.home",
    "printf 'all:\\n\\t@echo made\\n' | make -f -": "made",
    "cd $(mktemp -d); git init -q; git -c user.name=A -c user.email=a@b commit --allow-empty -qm A; echo $?": "0",
    "npm --version > /dev/null && pip --version > /dev/null && uv venv -q --offline $(mktemp -d) && echo all": "all",
}
