def check(test):
    if int(test.args["number"]) % 2:
        test.fail("the number is odd", wanted="an even number", found=test.args["number"])
