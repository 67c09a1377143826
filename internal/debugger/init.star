# Runs a replay under Delve to its first pause. ipc/debug.go is the other side.

# A rewritten test has the checker in its standard library.
PAUSED = '"%s/ipc".paused' % ("vscheck" if functions("^vscheck/ipc[.]Debug$").Funcs else "github.com/vscheck/vscheck")

def paused(field):
    scope = {"GoroutineID": -1}
    return eval(scope, PAUSED + "." + field, {"MaxStringLen": 4096}).Variable

def goroutine():
    return state().State.SelectedGoroutine.ID

def users_frame():
    """Returns the number and the frame of the user's line, or None twice."""
    site = paused("site").Value
    for number, frame in enumerate(stacktrace(goroutine(), 100).Locations):
        if "%s:%d" % (frame.File, frame.Line) == site:
            return number, frame
    return None, None

def run_to(location, condition):
    address = find_location({"GoroutineID": -1}, location).Locations[0].PC
    point = create_breakpoint({"Addr": address, "Cond": condition}).Breakpoint
    dlv_command("continue")
    clear_breakpoint(point.ID)

def command_site(args):
    """Selects your own frame, after vscheck has paused a thread."""
    for start in ["f", "main"]:
        if paused(start).Base != 0:
            run_to("*" + PAUSED + "." + start, "")
            return
    number, _ = users_frame()
    if number == None:
        print("vscheck: the thread's stack shows none of your functions")
    else:
        dlv_command("frame %d" % number)

def command_take(args):
    """Lets the paused thread take its step, and stops where the call returns to your code."""
    number, frame = users_frame()
    if not number:
        print("vscheck: the thread is not waiting to take a step")
    else:
        run_to("*%d" % frame.PC, "runtime.curg.goid == %d" % goroutine())

def main():
    if not raw_command("continue").State.Exited:
        command_site("")
        print("vscheck: take does the step, and then next and step work; after continue, site selects your frame")
